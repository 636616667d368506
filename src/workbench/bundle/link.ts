import type { OutputChunk } from "rolldown";
import { closure } from "./graph.ts";
import { CHUNK_PARAMETERS } from "./loader.ts";
import { awaitsAtTopLevel, restore } from "./syntax.ts";

export const ENTRY = "main.js";

// Sobre's own lazy modules give their names to their chunks.
const FOR_TEXT = /^text-renderer-[\w-]{8}/;
const FOR_EFFECTS = /^(?:operations-commands|run-mutation)-[\w-]{8}/;

export interface Chunk {
  id: string;
  source: string;
  /** A plain run loads it. */
  eager: boolean;
}

export type Tools = Pick<typeof import("rolldown/utils"), "minifySync" | "parseSync">;

/** Turns each chunk that the tool can need into the source of one function. */
export function link(output: OutputChunk[], effects: boolean, { minifySync, parseSync }: Tools): Chunk[] {
  const byName = new Map(output.map((chunk) => [chunk.fileName, chunk]));
  const importsOf = (chunk: OutputChunk): OutputChunk[] => chunk.imports.flatMap((name) => byName.get(name) ?? []);
  const isSlow = (chunk: OutputChunk): boolean =>
    [...closure([chunk], importsOf)].some(({ code }) => awaitsAtTopLevel(code));
  const eager = closure(
    output.filter(({ fileName }) => fileName === ENTRY || FOR_TEXT.test(fileName)),
    importsOf,
  );
  const needed = closure([byName.get(ENTRY) as OutputChunk], ({ code }) =>
    [...code.matchAll(/\brequire\("\.\/([^"]+)"\)/g)]
      .flatMap(([, name]) => byName.get(name as string) ?? [])
      .filter(({ name }) => effects || !FOR_EFFECTS.test(name)),
  );
  return [...needed].map((chunk) => {
    const [id, slow] = [`./${chunk.fileName}`, isSlow(chunk)];
    let code = chunk.code.replace(/^#!.*/, "");
    if (slow || /\bimport\(/.test(code)) {
      const slowImports = importsOf(chunk)
        .filter(isSlow)
        .map(({ fileName }) => `./${fileName}`);
      code = restore(code, parseSync(id, code).program, slowImports);
    }
    // The assignment keeps the minifier from dropping the function as unused.
    const wrapped = `chunk = ${slow ? "async " : ""}function (${CHUNK_PARAMETERS}) {\n${code}\n}`;
    const keepNames = { function: true, class: true };
    const small = minifySync(id, wrapped, { mangle: { keepNames }, compress: { keepNames, target: "es2023" } });
    if (small.errors.length > 0) throw Object.assign(new Error(), { errors: small.errors });
    return { id, source: `(${small.code.replace(/^chunk=|;\s*$/g, "")})`, eager: eager.has(chunk) };
  });
}
