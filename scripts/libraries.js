// A library that src/ imports is copied into dist/, less all that Sobre does not use, unless package.json has it
// installed beside Sobre. So a devDependency costs users only the bytes that run.
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { manifest } from "./projects.js";

const installed = Object.keys({
  [manifest.name]: "",
  ...manifest.dependencies,
  ...manifest.optionalDependencies,
  ...manifest.peerDependencies,
});

export const isInstalled = (id) => isBuiltin(id) || installed.some((name) => id === name || id.startsWith(`${name}/`));

/** The folder of the package that a module belongs to, if it is not Sobre's own. */
const packageOf = (id) => /^[^\0]*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0];

/** The modules that left any code in a chunk, each as its package and its length. */
const contentsOf = (chunk) =>
  Object.entries(chunk.modules)
    .map(([id, { renderedLength }]) => ({ library: packageOf(id), length: renderedLength }))
    .filter(({ length }) => length > 0);

const lengthOf = (modules) => modules.reduce((sum, { length }) => sum + length, 0);

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0) throw new Error(`${name} has no licence file to ship. Make it one of the dependencies.`);
  return `${name} ${version} (${license})\n\n${texts.join("\n\n")}\n`;
}

/** Shrinks the chunks that are mostly libraries, and writes every library's licence beside them. */
export function libraries() {
  return {
    name: "libraries",
    async renderChunk(code, chunk) {
      const modules = contentsOf(chunk);
      if (lengthOf(modules.filter(({ library }) => library)) <= 0.8 * lengthOf(modules)) return null;
      const { minifySync } = await import("rolldown/utils");
      const keepNames = { function: true, class: true };
      return minifySync(chunk.fileName, code, { module: true, mangle: { keepNames }, compress: { keepNames } }).code;
    },
    generateBundle(_, files) {
      const modules = Object.values(files).flatMap((file) => (file.type === "chunk" ? contentsOf(file) : []));
      const notices = [...new Set(modules.flatMap(({ library }) => library ?? []))].map(noticeOf).sort();
      const source = ["The files in this folder include parts of these packages.\n", ...notices].join("\n---\n\n");
      this.emitFile({ type: "asset", fileName: "THIRD-PARTY-NOTICES.txt", source });
    },
  };
}
