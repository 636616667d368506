import fc from "fast-check";
import { command, manifest, number, object, string } from "../diff/manifests.js";

const PIECES = [
  '"',
  '"""',
  "'",
  "`",
  "\\",
  "\\N",
  "\n",
  "\r",
  "\u0085",
  "\u2028",
  "\ufeff",
  "\0",
  "*/",
  "{",
  ",",
  "<a>",
];
const WORDS = `__proto__ constructor import class self obj result from_dict list str Any type ToString Equals Marshal
  ToolError EchoData Env dir 1st 日本 😀 a-b aB a_b - $ref`.split(/\s+/);
const numRuns = Number(process.env.SOBRE_ROUNDS ?? 12);
const random = fc.sample(fc.string({ unit: fc.constantFrom(...PIECES, "x"), minLength: 1 }), { seed: 7, numRuns });
const TEXTS = [...new Set([...WORDS, '"""\nraise SystemExit(9)\n"""', "\n#error\n", "\n//go:embed x", ...random])];

const ref = (name) => ({ $ref: `#/$defs/${name}` });
const array = (items) => ({ type: "array", items });

const everything = object(
  {
    count: { type: "integer", minimum: 1 },
    names: object(Object.fromEntries(TEXTS.map((text) => [text, { enum: [text], description: text }]))),
    tree: ref("tree"),
    nested: ref("nested"),
    shapes: array({ oneOf: [object({ kind: { const: "dot" } }), object({ kind: { const: "line" }, length: number })] }),
    both: { allOf: [object({ a: string }), object({ b: number })] },
    counts: { type: "object", additionalProperties: { type: ["integer", "null"] } },
    mixed: array({ type: ["string", "number"] }),
    nothing: { type: ["string", "null"] },
    when: { type: "string", format: "date-time" },
    "anything?": {},
    "maybe?": { type: ["string", "null"] },
  },
  { $defs: { tree: object({ children: array(ref("tree")) }), nested: array(ref("nested")) } },
);

/** A value of `echo`'s input, which must come back as it went. */
export const oddValue = {
  count: 2 ** 53 - 1,
  names: Object.fromEntries(TEXTS.map((text) => [text, text])),
  tree: { children: [{ children: [] }] },
  nested: [[[]]],
  shapes: [{ kind: "dot" }, { kind: "line", length: 1.5 }],
  both: { a: "ñ", b: 1 },
  counts: { a: 1, b: null },
  mixed: ["a", 1],
  nothing: null,
  when: "2026-01-02T03:04:05.123456789-03:00",
};

const OUTPUTS = [{}, number, array(object({ a: string })), { type: ["object", "null"], properties: { a: {} } }];

/** Names and descriptions that are code, keywords or each other in some language, and every kind of schema. */
export const oddManifest = manifest({
  tool: {
    name: "odd",
    commands: [
      command({ path: ["echo"], operation: "odd.echo", input: everything, output: everything }),
      command({ path: ["elsewhere"], output: object({ a: { $ref: "other.json" } }) }),
      ...TEXTS.filter((text) => !text.startsWith("-")).map((text, index) => {
        const output = OUTPUTS[index % OUTPUTS.length];
        return command({ path: [text], summary: text, output, item: output });
      }),
    ],
  },
});
