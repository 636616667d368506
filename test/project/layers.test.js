import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { test } from "node:test";
import { root } from "../support/process.js";

const src = join(root, "src");

/** The files that reach past the public names, and why each must. */
const PRIVILEGED = {
  "workbench/testing": "It supplies a host that can crash a run, and tests the stores.",
  "workbench/cli/commands/build.ts": "It stages one large file as the file steps do, without journalling its bytes.",
  "workbench/cli/commands/docs.ts": "It translates reference pages with the built-in catalogue.",
};

/** The table in docs/architecture.md is the rule, so the guide cannot drift from the code. */
function documentedLayers() {
  const rows = readFileSync(join(root, "docs/architecture.md"), "utf8").matchAll(/^\| `src\/(\w+)` \|.*\|(.*)\|$/gm);
  return Object.fromEntries(
    [...rows].map(([, layer, imports]) => [layer, [...imports.matchAll(/`(\w+)`/g)].map(([, name]) => name).sort()]),
  );
}

function importsUnder(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) => {
      const found = readFileSync(join(folder, file), "utf8").matchAll(
        /^(?:import|export|\})[^"'`\n]* from "([^"]+)"|\bimport\("([^"]+)"\)/gm,
      );
      return [...found].map(([, fixed, lazy]) => ({ file: join(folder, file), specifier: fixed ?? lazy }));
    });
}

/** Every import within the source, type imports and lazy ones included, as `[from, to]`. */
const edges = importsUnder(src)
  .filter(({ specifier }) => /^\..*\.ts$/.test(specifier))
  .map(({ file, specifier }) => [file, resolve(dirname(file), specifier)].map((path) => relative(src, path)));

const entryPoints = Object.values(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).exports).flatMap(
  ({ types }) => types?.replace("./dist/types/", "").replace(".d.ts", ".ts") ?? [],
);

function cyclesIn(pairs) {
  const targets = new Map();
  for (const [from, to] of pairs) targets.set(from, new Set(targets.get(from)).add(to));
  const [cycles, done] = [[], new Set()];
  function visit(node, trail) {
    if (trail.includes(node)) return void cycles.push([...trail.slice(trail.indexOf(node)), node].join(" > "));
    if (done.has(node)) return;
    for (const next of targets.get(node) ?? []) visit(next, [...trail, node]);
    done.add(node);
  }
  for (const node of targets.keys()) visit(node, []);
  return cycles;
}

test("each wing imports only the wings that the architecture guide allows", () => {
  const allowed = documentedLayers();
  const forbidden = edges.filter(([from, to]) => {
    const [wing, target] = [from, to].map((path) => path.split("/")[0]);
    if (wing === "index.ts" || wing === target || allowed[wing].includes(target)) return false;
    if (["foreign", "workbench"].includes(wing) && entryPoints.includes(to)) return false;
    return !Object.keys(PRIVILEGED).some((path) => from.startsWith(path));
  });
  assert.deepEqual(forbidden, []);
});

test("the search for cycles finds one", () => {
  assert.deepEqual(cyclesIn(["ab", "bc", "cb", "ac"]), ["b > c > b"]);
});

test("no files import each other in a cycle", () => {
  assert.ok(edges.length > 500);
  assert.deepEqual(cyclesIn(edges), []);
});

test("no folders import each other in a cycle", () => {
  // Each import counts between the two siblings, files or folders, at which its ends part.
  const siblings = edges.map((ends) => {
    const [from, to] = ends.map((path) => path.split("/"));
    const depth = from.findIndex((name, index) => name !== to[index]) + 1;
    return [from, to].map((names) => names.slice(0, depth).join("/"));
  });
  assert.deepEqual(cyclesIn(siblings), []);
});

test("the examples use Sobre by its public names only", () => {
  const imports = readdirSync(join(root, "examples")).flatMap((name) =>
    importsUnder(join(root, "examples", name, "src")).map((found) => ({
      ...found,
      home: join(root, "examples", name),
    })),
  );
  assert.ok(imports.some(({ specifier }) => specifier === "sobre"));
  const outside = imports.filter(
    ({ file, specifier, home }) => specifier.startsWith(".") && !resolve(dirname(file), specifier).startsWith(home),
  );
  assert.deepEqual(outside, []);
});
