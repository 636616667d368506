// Mistakes in the calling code throw, because an option that was ignored could turn a dry run into a real one.

const SHARED = ["cwd", "env", "timeout", "signal", "retries", "maxBytes", "maxLineBytes", "audit", "onStderr"];
const RUN = [...SHARED, "output", "schemaVersion", "stdin"];

const OPTIONS = {
  run: RUN,
  stream: [...RUN, "item"],
  connect: [...SHARED, "approve", "versions", "token"],
  call: [
    ...SHARED,
    "approve",
    "dryRun",
    "expectPlan",
    "operationId",
    "limit",
    "cursor",
    "fields",
    "schemaVersion",
    "onProgress",
  ],
};

type Form = [description: string, fits: (value: unknown) => boolean];

const isString = (value: unknown): boolean => typeof value === "string";
const areStrings = (value: unknown): value is string[] => Array.isArray(value) && value.every(isString);
const isStandard = (value: unknown): boolean => "~standard" in Object(value);
/** zod puts its mark on the JSON Schemas that it writes too, and those may be parts of another. */
const isLibrarySchema = (value: unknown): boolean => isStandard(value) && !Object.hasOwn(Object(value), "$schema");
const atLeast = (least: number): Form => [
  `a number, at least ${least}`,
  (value) => typeof value === "number" && value >= least,
];
const TEXT: Form = ["a string", (value) => value === null || isString(value)];
// A function, or an object of field schemas, would be read as a JSON Schema that accepts anything.
const SCHEMA: Form = [
  "one Standard Schema or JSON Schema, such as v.object({ … })",
  (value) => isStandard(value) || (typeof value !== "function" && !Object.values(Object(value)).some(isLibrarySchema)),
];

const FORMS: Record<string, Form> = {
  timeout: atLeast(1),
  maxBytes: atLeast(1),
  maxLineBytes: atLeast(1),
  retries: atLeast(0),
  operationId: TEXT,
  expectPlan: TEXT,
  cursor: TEXT,
  token: TEXT,
  fields: ["an array of strings", areStrings],
  output: SCHEMA,
  item: SCHEMA,
};

export function checkArgv(argv: readonly string[]): void {
  if (areStrings(argv) && argv[0]) return;
  throw new TypeError('A command is an array of strings that starts with a program: ["inventory", "scan", "."].');
}

export function checkOptions(taker: keyof typeof OPTIONS, options: object): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!OPTIONS[taker].includes(name)) {
      throw new TypeError(`${taker} has no option ${name}. Its options are ${OPTIONS[taker].join(", ")}.`);
    }
    const form = FORMS[name];
    if (form && !form[1](value)) throw new TypeError(`The option ${name} must be ${form[0]}.`);
  }
}
