// JMESPath, with functions for the ways in which programs spell awkward names.
import { compile, isRegistered, register, TreeInterpreter, TYPE_NULL, TYPE_STRING } from "@jmespath-community/jmespath";
import type { Place } from "./place.ts";
import { spelled } from "./text.ts";

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function unescaped(text: string, escapes: RegExp): string {
  const character = (_: string, code: string): string =>
    /\d{3}/.test(code) ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code);
  return spelled(Buffer.from(Buffer.from(text).toString("latin1").replace(escapes, character), "latin1"));
}

const FUNCTIONS: Record<string, (text: string) => string> = {
  /** A string in C's quotes, as git writes a name that is not plain. */
  unquote: (text) => (/^".*"$/s.test(text) ? unescaped(text.slice(1, -1), /\\([0-7]{3}|.)/gs) : text),
  /** rsync's `\#ooo`. */
  from_octal: (text) => unescaped(text, /\\#([0-7]{3})/g),
  from_base64: (text) => spelled(Buffer.from(text, "base64")),
};

for (const [name, convert] of Object.entries(FUNCTIONS)) {
  register(name, ([text]) => (text === null ? null : convert(text as string)), [{ types: [TYPE_STRING, TYPE_NULL] }]);
}

/** The library would report an unknown function only when a record first reached it. */
function requireKnownFunctions(node: unknown, place: Place): void {
  if (typeof node !== "object" || node === null) return;
  const { type, name = "" } = node as { type?: string; name?: string };
  if (type === "Literal") return;
  if (type === "Function" && !isRegistered(name)) {
    throw place.mistake("{place}: JMESPath has no function {name}.", { name });
  }
  for (const child of Object.values(node)) requireKnownFunctions(child, place);
}

export function selectorOf(expression: string, place: Place): (record: unknown) => unknown {
  const tree = place.attempt(() => compile(expression));
  requireKnownFunctions(tree, place);
  return (record) => TreeInterpreter.search(tree, record as never);
}
