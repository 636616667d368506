// Writes command lines that a person can paste into a POSIX shell.

const PLAIN = /^[\w@%+=:,./-]+$/;
const INVISIBLE = /[^\P{C}\n]|[\u2028\u2029]/u;

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Any bytes, in printable ASCII. */
function printed(bytes: Buffer): string {
  const spell = (byte: number): string => {
    const character = String.fromCharCode(byte);
    return /[\w ./]/.test(character) ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  };
  return `"$(printf '${Array.from(bytes, spell).join("")}')"`;
}

export function shellWord(word: string): string {
  if (PLAIN.test(word)) return word;
  return INVISIBLE.test(word) ? printed(Buffer.from(word)) : quoted(word);
}

/** A path whose characters are bytes, as in a tree's entries. */
export const shellPath = (path: string): string =>
  /^[ -~]*$/.test(path) ? shellWord(path) : printed(Buffer.from(path, "latin1"));

export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(" ");

/** A command that writes one character many times. */
export const repeated = (character: string, count: number): string =>
  `head -c ${count} /dev/zero | tr '\\0' ${quoted(character)}`;
