import { visible } from "../display/visible.ts";

/** One word for a POSIX shell, quoted only if it has to be. */
export function shellWord(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A command line on one line, safe to show and to paste. */
export const commandLine = (argv: readonly string[]): string => argv.map((word) => shellWord(visible(word))).join(" ");
