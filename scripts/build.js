// Writes dist/ (bundles and types), build/ (one module a file, for tests of internals) and each example's dist/.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { builtIns } from "./built-ins.js";
import { isInstalled, libraries } from "./libraries.js";
import { examples, manifest, root, tsc } from "./projects.js";
import { yamlData } from "./yaml-data.js";

const stampFile = join(root, "build/stamp");

function sourceDigest() {
  const hash = createHash("sha256").update(readFileSync(join(root, "package-lock.json")));
  for (const folder of [
    join(root, "scripts"),
    join(root, "adapters"),
    ...[root, ...examples].map((project) => join(project, "src")),
  ]) {
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
      if (entry.isFile()) hash.update(entry.name).update(readFileSync(join(entry.parentPath, entry.name)));
    }
  }
  return hash.digest("hex");
}

function entries() {
  const published = Object.values(manifest.exports)
    .filter((target) => target.types)
    .map(({ types, default: bundle }) => [
      bundle.match(/([\w-]+)\.js$/)[1],
      types.replace("./dist/types", "src").replace(".d.ts", ".ts"),
    ]);
  return Object.fromEntries(
    [...published, ["cli", "src/workbench/cli/main.ts"]].filter(([, file]) => existsSync(join(root, file))),
  );
}

/** One character outside ASCII makes Node.js decode a whole file the slow way, which costs a run a millisecond. */
const asciiOnly = {
  name: "ascii-only",
  generateBundle(_, chunks) {
    for (const chunk of Object.values(chunks).filter(({ name }) => name === "core" || name === "text-renderer")) {
      chunk.code = chunk.code.replace(
        /[^\0-\x7f]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );
    }
  },
};

async function bundle() {
  const { build } = await import("rolldown");
  await build({
    cwd: root,
    input: entries(),
    platform: "node",
    plugins: [builtIns, libraries(), yamlData, asciiOnly],
    external: isInstalled,
    resolve: {
      alias: {
        // The reader of references has a second copy, for a downloader that Sobre turns off.
        undici: join(root, "node_modules/undici"),
        // The SDK's build for browsers differs only in its validator of forms, which is far smaller than ajv.
        "@modelcontextprotocol/server/_shims": join(
          root,
          "node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs",
        ),
      },
    },
    output: {
      dir: "dist",
      chunkFileNames: "chunks/[name]-[hash].js",
      comments: false,
      // Each file costs a run about half a millisecond, so all that `import "sobre"` needs is one, as is the screen.
      codeSplitting: {
        groups: [
          {
            name: "core",
            test: /(?:composition[\\/](?:tool|scope)|authoring[\\/]tool[\\/](?:raw|wrapper)|from-json-schema)\.ts$/,
            priority: 1,
          },
          { name: "text-renderer", test: /output[\\/]text-renderer\.ts$/ },
          {
            name: "disk",
            test: /(?:codec[\\/]digest|disk[\\/](?:trees|paths|chunks|attributes)|contract[\\/]reach|durable-folders|schema[\\/]optional)\.ts$/,
          },
          { name: "child", test: /process[\\/](?:child|follow|excerpt)\.ts$/ },
        ],
      },
    },
  });
}

/** The compiler describes every module, and users can reach only those that the entry points lead to. */
function dropUnreachableTypes() {
  const reached = new Set(Object.values(manifest.exports).flatMap(({ types }) => (types ? join(root, types) : [])));
  for (const file of reached) {
    if (!existsSync(file)) continue;
    for (const [, path] of readFileSync(file, "utf8").matchAll(/"(\.[^"]*)\.[jt]s"/g)) {
      reached.add(join(dirname(file), `${path}.d.ts`));
    }
  }
  const prune = (folder) => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) prune(path);
      else if (!reached.has(path)) rmSync(path);
    }
  };
  prune(join(root, "dist/types"));
}

// npm runs this before it packs the project or runs one of its programs, where a needless rebuild
// would pull files from under a run.
const digest = sourceDigest();
const outputs = [root, ...examples].map((project) => join(project, "dist"));
if (![stampFile, ...outputs].every(existsSync) || readFileSync(stampFile, "utf8") !== digest) {
  for (const folder of [join(root, "build"), ...outputs]) rmSync(folder, { recursive: true, force: true });
  for (const project of [root, ...examples]) tsc("--project", project, "--noCheck");
  dropUnreachableTypes();
  await bundle();
  writeFileSync(stampFile, digest);
}
