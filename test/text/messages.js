import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAst } from "rolldown/parseAst";
import { root } from "../support/process.js";

/** What every tool can say. The client, the checker and the `sobre` command speak to developers, in English. */
const FOLDERS = [
  "foundations/contract",
  "foundations/reference",
  "authoring",
  "effects",
  "foreign/http",
  "foreign/wrap",
  "foreign/openapi",
];
const SENTENCE = /^(?:[A-Z{"]|--).* .*[.?]$|^[A-Z{].* \{\w+\}$|^[A-Z][a-z]* [a-z]/;
const TRANSLATORS = /^#?(?:t|translate|description)$/;
/** Mistakes in a tool's code are told to its author, and a generated file's mark must not vary. */
const ENGLISH_ONLY = /^(?:(?:Type|Range)?Error|demand|mistake|GENERATED)$/;

const nameOf = (node) => node?.name ?? node?.property?.name ?? "";

function* templatesIn(node, translated) {
  if (typeof node !== "object" || node === null) return;
  if (node.type === "Literal") {
    if (typeof node.value === "string" && node.value && (translated || SENTENCE.test(node.value))) yield node.value;
  } else if (node.type === "ConditionalExpression") {
    for (const branch of [node.consequent, node.alternate]) yield* templatesIn(branch, translated);
  } else if (!ENGLISH_ONLY.test(nameOf(node.callee ?? node.id))) {
    if (TRANSLATORS.test(nameOf(node.callee))) yield* templatesIn(node.arguments[0], true);
    if (node.type === "Property" && /^(?:summary|hint)$/.test(nameOf(node.key))) yield* templatesIn(node.value, true);
    for (const child of Object.values(node)) yield* templatesIn(child, false);
  }
}

/** Each built-in English template, with the file that first has it. */
export function builtInMessages() {
  const messages = new Map();
  for (const folder of FOLDERS) {
    const files = readdirSync(join(root, "src", folder), { recursive: true }).map((file) => join("src", folder, file));
    for (const file of files.filter((path) => path.endsWith(".ts") && !path.includes("spanish")).sort()) {
      const tree = parseAst(readFileSync(join(root, file), "utf8"), { lang: "ts" });
      for (const template of templatesIn(tree, false)) if (!messages.has(template)) messages.set(template, file);
    }
  }
  return messages;
}
