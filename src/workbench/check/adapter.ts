// The start of an adapter for `sobre wrap`, inferred from what a foreign tool was seen to write.
import { documentsIn, type Fields, isObject, parsed, type Run } from "./run.ts";
import type { Setting } from "./subject.ts";

type Shape = string | Shape[] | { [field: string]: Shape };

const DEEPEST = 4;
/** A map with one of these keys would be read as a JSON Schema. Only inside another map does that go for `type`. */
const SCHEMA_WORDS = ["$schema", "$ref", "properties", "anyOf", "oneOf", "allOf"];
const NESTED_SCHEMA_WORDS = [...SCHEMA_WORDS, "type", "enum", "const"];

const kindOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

function mapShape(records: Fields[], depth: number): Shape {
  const names = [...new Set(records.flatMap(Object.keys))];
  const reserved = depth === 0 ? SCHEMA_WORDS : NESTED_SCHEMA_WORDS;
  if (names.length === 0 || depth >= DEEPEST || names.some((name) => reserved.includes(name))) return "object";
  return Object.fromEntries(
    names.map((name) => {
      const values = records.flatMap((record) => (record[name] == null ? [] : [record[name]]));
      const shape = shapeOf(values, depth + 1);
      if (values.length === records.length) return [name, shape];
      return [name, `${typeof shape === "string" ? shape : Array.isArray(shape) ? "any[]" : "object"}?`];
    }),
  );
}

/** The narrowest shape that all the values have. */
function shapeOf(values: unknown[], depth: number): Shape {
  const [kind, other] = new Set(values.map(kindOf));
  if (!kind || other || kind === "null") return "any";
  if (kind === "object") return mapShape(values.filter(isObject), depth);
  if (kind !== "array") return kind;
  const element = depth < DEEPEST ? shapeOf(values.flat(), depth + 1) : "any";
  return typeof element === "string" && !element.endsWith("]") ? `${element}[]` : [element];
}

/** JSON is YAML, once the characters that YAML forbids are escaped. */
function scalar(text: string): string {
  if (/^[a-z_][\w.-]*$/i.test(text) && !/^(?:true|false|null)$/i.test(text)) return text;
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g, escaped);
}

function inline(value: Shape): string {
  if (typeof value === "string") return scalar(value);
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  const fields = Object.entries(value).map(([name, member]) => `${scalar(name)}: ${inline(member)}`);
  return `{ ${fields.join(", ")} }`;
}

function block(map: Record<string, Shape>, indent = ""): string[] {
  return Object.entries(map).flatMap(([name, value]) =>
    isObject(value)
      ? [`${indent}${scalar(name)}:`, ...block(value, `${indent}  `)]
      : `${indent}${scalar(name)}: ${inline(value)}`,
  );
}

function readingOf({ stdout, lines }: Run): Record<string, Shape> {
  const document = parsed(stdout);
  if (Array.isArray(document)) return { parse: "json", item: shapeOf(document, 0) };
  if (document !== undefined) return { parse: "json", output: shapeOf([document], 0) };
  const records = lines.length > 0 && documentsIn(stdout);
  if (!records || records.length < lines.filter(Boolean).length) return { parse: "lines" };
  return { parse: "ndjson", item: shapeOf(records, 0) };
}

export function adapterFor({ lab, jsonFlag, exits }: Setting, run: Run): string {
  const { commandLine, passed } = lab.settings;
  const { words, operand } = commandLine;
  const name = commandLine.name
    .replace(/\.\w+$/, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-");
  const literal = (word: string): string => word.replace(/\{[A-Za-z_][\w-]*\}/g, "\\$&");
  const typed = words.map((word, index) => (operand && index === words.length - 1 ? "{path}" : literal(word)));
  const command = {
    summary: "Say what this command does",
    ...(operand && { input: { path: "path" }, positional: ["path"] }),
    run: [...typed, ...jsonFlag.map(literal)],
    ...readingOf(run),
    ...(exits.size > 0 && { exit: Object.fromEntries(exits) }),
  };
  const variables = Object.keys(passed);
  const pass = variables.length > 0 && { pass: variables };
  return `${block({ name: /^[a-z]/.test(name) ? name : "tool", version: "0.1.0", ...pass, commands: { read: command } }).join("\n")}\n`;
}
