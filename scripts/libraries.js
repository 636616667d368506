// A library that src/ imports is copied into dist/, less all that Sobre does not use, unless package.json has it
// installed beside Sobre. So a devDependency costs users only the bytes that run.
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";
import { manifest, root } from "./projects.js";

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

function isMostlyLibraries(chunk) {
  const modules = contentsOf(chunk);
  return lengthOf(modules.filter(({ library }) => library)) > 0.8 * lengthOf(modules);
}

function noticeOf(folder) {
  const { name, version, license, author, homepage, repository } = JSON.parse(
    readFileSync(join(folder, "package.json"), "utf8"),
  );
  const texts = readdirSync(folder)
    .filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0) {
    if (!license || !author) throw new Error(`${name} has no licence to ship. Make it one of the dependencies.`);
    // The package has no licence file, so this is all that its author has published with it.
    texts.push(`By ${author.name ?? author}, under the licence at https://spdx.org/licenses/${license}.html`);
  }
  // Some licences ask that users be told where the source is.
  const source = repository?.url ?? repository ?? homepage;
  return `${name} ${version} (${license})\n${source ? `Source: ${source}\n` : ""}\n${texts.join("\n\n")}\n`;
}

const MINIFY = { keepNames: { function: true, class: true } };

/** A library that Sobre loads late and yet synchronously, with `require`, becomes a CommonJS file of its own. */
async function asCommonJs(name) {
  const { build } = await import("rolldown");
  const output = { format: "cjs", exports: "named", comments: false, minify: { mangle: MINIFY, compress: MINIFY } };
  return (await build({ cwd: root, input: name, platform: "node", write: false, output })).output[0];
}

/** Shrinks the chunks that are mostly libraries, and writes every library's licence beside them. */
export function libraries() {
  const required = new Map();
  const fileOf = (name) => `libraries/${name.replace("@", "").replaceAll("/", "-")}.cjs`;
  function specifierIn(chunk, name) {
    if (isInstalled(name)) return name;
    if (!required.has(name)) required.set(name, asCommonJs(name));
    return `./${posix.relative(posix.dirname(chunk.fileName), fileOf(name))}`;
  }
  return {
    name: "libraries",
    transform: {
      filter: { id: { exclude: /node_modules/ }, code: "require(" },
      // The mark tells Sobre's own calls from those of the libraries that share a chunk with them.
      handler: (code) => code.replace(/\brequire\("(?=[@\w])/g, 'require("library:'),
    },
    renderChunk: (code, chunk) => code.replace(/(?<=\(")library:([^"]+)/g, (_, name) => specifierIn(chunk, name)),
    async generateBundle(_, files) {
      const chunks = Object.values(files).filter(({ type }) => type === "chunk");
      // Any earlier, the bundler would print the code again with its white space.
      const { minifySync } = await import("rolldown/utils");
      for (const chunk of chunks.filter(isMostlyLibraries)) {
        chunk.code = minifySync(chunk.fileName, chunk.code, { module: true, mangle: MINIFY, compress: MINIFY }).code;
      }
      for (const [name, building] of required) {
        const chunk = await building;
        chunks.push(chunk);
        this.emitFile({ type: "asset", fileName: fileOf(name), source: chunk.code });
      }
      const notices = [...new Set(chunks.flatMap(contentsOf).flatMap(({ library }) => library ?? []))]
        .map(noticeOf)
        .sort();
      const source = ["The files in this folder include parts of these packages.\n", ...notices].join("\n---\n\n");
      this.emitFile({ type: "asset", fileName: "THIRD-PARTY-NOTICES.txt", source });
    },
  };
}
