import type { Manifest } from "../contract/manifest.ts";
import { bashScript } from "./shells/bash.ts";
import { fishScript } from "./shells/fish.ts";
import { completionTable } from "./shells/table.ts";
import { zshScript } from "./shells/zsh.ts";

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

/** A script that holds all it needs, so that pressing Tab never starts the tool. */
export function renderCompletions(manifest: Manifest, shell: string): string {
  if (!Object.hasOwn(SCRIPTS, shell)) throw new RangeError(`There are no completions for ${shell}.`);
  return SCRIPTS[shell as keyof typeof SCRIPTS](completionTable(manifest));
}
