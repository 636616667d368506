import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { extname, join, relative } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { toEvidence } from "sobre/evidence";
import { root } from "../support/process.js";
import { decodeData } from "./decode.js";
import { success, times } from "./envelopes.js";

function roundTrip(given) {
  const data = JSON.parse(JSON.stringify(given));
  const { text, cuts } = toEvidence(success(data), { maxBytes: 1e7, maxDepth: 100 });
  assert.deepEqual(cuts, []);
  assert.deepEqual(decodeData(text), data);
  // Only the escapes that keep text from hiding or from opening a tag may cost more than JSON does.
  const body = text.slice(text.indexOf("\ndata:") + "\ndata: ".length, -"\n</evidence>".length);
  if (!body.includes("\\u")) assert.ok(Buffer.byteLength(body) <= Buffer.byteLength(JSON.stringify(data)), body);
  return text;
}

test("a listing states folders, constants and extensions once", () => {
  const items = times(8, (n) => ({
    path: `docs/${n < 4 ? "contracts/2025" : "invoices/2026"}/${"abcdefgh"[n]}.${n % 2 ? "pdf" : "txt"}`,
    extension: n % 2 ? ".pdf" : ".txt",
    kind: n === 6 ? "link" : "file",
    bytes: n,
  }));
  assert.deepEqual(roundTrip({ items }).split("\n").slice(4, -1), [
    " items: 8 rows of bytes,path",
    '  full path = "docs/" + path.folder + path',
    "  extension = extension (with the dot) of path",
    '  kind = "file" unless given',
    "  each heading gives path.folder for the rows down to the next heading",
    'path.folder="contracts/2025/":',
    ...['0,"a.txt"', '1,"b.pdf"', '2,"c.txt"', '3,"d.pdf"'],
    'path.folder="invoices/2026/":',
    ...['4,"e.txt"', '5,"f.pdf"', '6,"g.txt",kind="link"', '7,"h.pdf"'],
  ]);
});

test("a plan of moves names each file once", () => {
  const moves = times(40, (n) => ({ from: `inbox/IMG_${n}.jpg`, to: `archive/2026/0${n >> 4}/IMG_${n}.jpg` }));
  assert.match(roundTrip({ moves }), /to = "archive\/2026\/" \+ to\.folder \+ file name of from/);
});

test("a real listing loses nothing, in under a third of JSON's bytes", () => {
  const items = readdirSync(join(root, "node_modules/zod"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort()
    .map((path) => ({ path: relative(root, path), bytes: statSync(path).size, extension: extname(path) }));
  assert.ok(roundTrip({ items }).length * 3 < JSON.stringify(items).length);
});

test("any JSON value can be read back", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), (data) => void roundTrip(data)),
    { seed: 1, numRuns: 300 },
  );
});

test("any table can be read back, whichever rules it gets", () => {
  const awkward = fc.constantFrom(
    "",
    "a",
    "b.TXT",
    "c.txt",
    ".d",
    "e.",
    "x y",
    '"',
    "\\",
    "<",
    "é\u200b",
    "😀",
    ",",
    "a=b:",
  );
  const file = fc.record({
    folder: fc.constantFrom("", "one/long/folder/", "one/long/other/", "one\\windows\\folder\\"),
    name: fc.array(awkward, { maxLength: 2 }).map((parts) => parts.join("")),
    odd: fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined, freq: 2 }),
    rare: fc.nat(12),
  });
  const shapes = [
    ({ folder, name }) => `top/${folder}${name}`,
    ({ folder, name }) => `${folder}${name}.jpg`,
    ({ name }) => `elsewhere/${name}`,
    ({ name }) => name,
    ({ name, rare }) => `${rare}/${name}`,
    ({ name }) => extname(name),
    ({ name }) => extname(name).toLowerCase(),
    ({ name }) => extname(name).slice(1),
    ({ folder }) => folder,
    ({ odd }) => odd,
    ({ odd, rare }) => (rare ? "usual" : odd),
    ({ odd, rare }) => (rare ? undefined : odd),
    ({ name, rare }) => ({ name, inner: { rare } }),
  ];
  const names = fc.constantFrom("path", "folder", "to", "full", "absent", "a b", "a.b", "extension", "1", "null");
  const columns = fc.dictionary(names, fc.constantFrom(...shapes), { minKeys: 1 });
  const seen = new Set();
  const lossless = fc.property(
    fc.array(file, { minLength: 2, maxLength: 40, size: "max" }),
    columns,
    (files, shape) => {
      files.sort((a, b) => a.folder.localeCompare(b.folder));
      const rows = files.map((each) =>
        Object.fromEntries(Object.entries(shape).map(([name, make]) => [name, make(each)])),
      );
      const text = roundTrip({ rows, paths: files.map(shapes[0]) });
      for (const [rule] of text.matchAll(
        /unless given|\.folder and|file name of|case extension|without the dot|values/g,
      ))
        seen.add(rule);
    },
  );
  fc.assert(lossless, { seed: 2, numRuns: 400 });
  assert.equal(seen.size, 6);
});
