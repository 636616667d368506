import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { test } from "node:test";
import { root } from "../support/process.js";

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

test("each wing imports only the wings that the architecture guide allows", () => {
  const src = join(root, "src");
  const allowed = documentedLayers();
  const wings = readdirSync(src).filter((name) => !name.endsWith(".ts"));
  const forbidden = wings.flatMap((wing) =>
    importsUnder(join(src, wing)).filter(({ file, specifier }) => {
      const [target] = relative(src, resolve(dirname(file), specifier)).split(sep);
      return specifier.startsWith(".") && wings.includes(target) && target !== wing && !allowed[wing].includes(target);
    }),
  );
  assert.deepEqual(forbidden, []);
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
