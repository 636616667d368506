import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import sobre from "../../../package.json" with { type: "json" };

const HOME = dirname(fileURLToPath(import.meta.resolve("sobre/package.json")));
/** What the template calls the tool, in its paths and its text. */
const PLACEHOLDER = "my-tool";
const TARBALL = `vendor/sobre-${sobre.version}.tgz`;

/** The files at or under `path` in `folder`, in a fixed order. */
function filesAt(folder: string, path: string): string[] {
  const place = join(folder, path);
  if (!existsSync(place)) return [];
  if (!statSync(place).isDirectory()) return [path];
  return readdirSync(place)
    .sort()
    .flatMap((name) => filesAt(folder, path ? `${path}/${name}` : name));
}

/**
 * This copy of Sobre as npm would pack it. Wherever the copy came from may be gone, or out of reach of the project's
 * CI, and `npm pack` would try to build it again.
 */
function packSobre(): Buffer {
  const entries = ["package.json", "README.md", "LICENSE", ...sobre.files]
    .flatMap((path) => filesAt(HOME, path))
    .map((path) => ({ name: `package/${path}`, data: readFileSync(join(HOME, path)) }));
  return gzipSync(createTar(entries, { attrs: { mode: "644", mtime: Date.UTC(2000, 0) } }));
}

function packageJson(name: string): string {
  const built = `dist/${name}.cjs`;
  const { "@types/node": types, rolldown, typescript } = sobre.devDependencies;
  const content = {
    name,
    version: "0.1.0",
    private: true,
    type: "module",
    engines: sobre.engines,
    source: "src/main.ts",
    bin: { [name]: built },
    files: ["dist"],
    scripts: {
      build: "sobre build",
      test: `tsc && sobre build && node --test && sobre diff ${name}.lock.json -- node ${built}`,
      check: `sobre build && sobre check --effects --fixture fixture -- node ${built}`,
      lock: `sobre build && sobre lock --out ${name}.lock.json -- node ${built}`,
    },
    // The built file holds all that it needs.
    devDependencies: {
      "@types/node": types,
      rolldown,
      sobre: `file:${TARBALL}`,
      typescript,
      valibot: sobre.dependencies.valibot,
    },
  };
  return `${JSON.stringify(content, null, 2)}\n`;
}

/** The folder's name, in the letters that npm, a shell and a Sobre tool all accept. */
export function nameFor(folder: string): string {
  const plain = basename(resolve(folder)).normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.match(/[a-z\d]+/g)?.join("-") ?? PLACEHOLDER;
}

/** The path and the content of each file of a new project. */
export function projectFiles(name: string): [path: string, content: string | Buffer][] {
  const template = join(HOME, "templates/project");
  const named = (text: string): string => text.replaceAll(PLACEHOLDER, name);
  return [
    ["package.json", packageJson(name)],
    // npm leaves .gitignore out of a package, so the template spells each leading dot.
    ...filesAt(template, "").map((path): [string, string] => [
      named(path.replace(/^dot-/, ".")),
      named(readFileSync(join(template, path), "utf8")),
    ]),
    [TARBALL, packSobre()],
  ];
}
