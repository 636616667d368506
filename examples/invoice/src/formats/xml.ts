// Parses an XML invoice of any syntax, and keeps only the elements that the ledger needs.
import { createHash } from "node:crypto";
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { SaxesParser } from "saxes";
import { BadEntry, type Document, tidy } from "../invoice.ts";
import { exactDecimal } from "./amounts.ts";

export interface Element {
  /** Without its prefix. */
  name: string;
  attributes: Record<string, string>;
  text: string;
  children: Element[];
}

export interface Parsed {
  root: Element;
  lineCount: number;
  /** Of everything that the document says. */
  digest: string;
}

export interface Syntax {
  /** The elements that are kept with all that is in them. */
  kept: readonly string[];
  /** The elements between the root and those. */
  sections: readonly string[];
  /** The element of one line of the invoice. */
  line: string;
  read(parsed: Parsed): Document;
}

/** Gives the syntax of a root element, or nothing if it is an envelope, whose children are then offered in turn. */
export type Recognise = (name: string, namespace: string, inEnvelope: boolean) => Syntax | undefined;

/** A `passed` element counts towards the digest and is not kept. An `unsaid` one does neither. */
type Open = Element & { role: "envelope" | "section" | "kept" | "passed" | "unsaid" };

const MAX_DEPTH = 100;
const MAX_KEPT = 10_000;
const NUMERIC = /(Amount|Quantity|Percent|Numeric)$/;

function decode(bytes: Buffer): string {
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([\w-]+)/.exec(bytes.toString("latin1", 0, 200))?.[1] ?? "utf-8";
  const encoding = normalizeEncoding(declared);
  if (!encoding) throw new BadEntry("Its encoding {encoding} is not known.", { encoding: declared });
  // A declaration that could be read a byte at a time is not in UTF-16, whatever it says.
  return legacyHookDecode(bytes, encoding.startsWith("utf-16") ? "utf-8" : encoding);
}

/** What an element says, without what saving the file again may change: prefixes, spacing and trailing zeros. */
function essence({ name, attributes, text }: Element): string {
  const value = text.replace(/\s+/g, "");
  if (!value) return "";
  const number = NUMERIC.test(name) ? exactDecimal(value) : undefined;
  const withoutZeros = number?.replace(/(\.\d*[1-9])0*$|\.0*$/, "$1");
  let said = `${name}=${withoutZeros ?? value}`;
  for (const key of Object.keys(attributes).sort()) if (!key.startsWith("xmlns")) said += ` ${key}=${attributes[key]}`;
  return `${said}\n`;
}

function namespaceOf(tagName: string, open: Element[]): string {
  const declaration = tagName.includes(":") ? `xmlns:${tagName.split(":")[0]}` : "xmlns";
  return open.findLast(({ attributes }) => declaration in attributes)?.attributes[declaration] ?? "";
}

function roleOf(name: string, parent: Open, syntax: Syntax): Open["role"] {
  if (parent.role !== "section") return parent.role;
  // Extensions hold signatures, which differ each time that a document is sent.
  if (name === "UBLExtensions") return "unsaid";
  if (syntax.sections.includes(name)) return "section";
  return syntax.kept.includes(name) ? "kept" : "passed";
}

/** A DOCTYPE is refused, so no entity is ever expanded or fetched. */
export function readXml(bytes: Buffer, recognise: Recognise): Document {
  const parser = new SaxesParser<{ xmlns: false }>();
  const open: Open[] = [];
  let found: { root: Element; syntax: Syntax } | undefined;
  let lineCount = 0;
  let kept = 0;
  let said = "";
  const addText = (text: string): void => {
    const element = open.at(-1);
    if (element) element.text += text;
  };
  parser.on("error", ({ message }) => {
    throw new BadEntry("It is not well-formed XML ({reason})", { reason: message.slice(0, 200) });
  });
  parser.on("doctype", () => {
    throw new BadEntry("It has a DOCTYPE, which UBL and CII do not allow.");
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("opentag", (tag) => {
    const name = tag.name.slice(tag.name.indexOf(":") + 1);
    const parent = open.at(-1);
    const element: Open = { name, attributes: tag.attributes, text: "", children: [], role: "envelope" };
    if (open.push(element) > MAX_DEPTH) {
      throw new BadEntry("It is nested more than {limit} deep.", { limit: MAX_DEPTH });
    }
    if (found && parent && parent.role !== "envelope") {
      element.role = roleOf(name, parent, found.syntax);
      if (parent.role === "section" && name === found.syntax.line) lineCount++;
      if (element.role !== "kept" && element.role !== "section") return;
      if (++kept > MAX_KEPT) throw new BadEntry("Its header has more than {limit} elements.", { limit: MAX_KEPT });
      parent.children.push(element);
    } else if (open.length <= 2) {
      const syntax = recognise(name, namespaceOf(tag.name, open), parent !== undefined);
      if (!syntax) return;
      if (found) throw new BadEntry("Its envelope holds more than one document.");
      element.role = "section";
      found = { root: element, syntax };
    }
  });
  parser.on("closetag", () => {
    const element = open.pop() as Open;
    if (element.role !== "envelope" && element.role !== "unsaid") said += essence(element);
  });
  parser.write(decode(bytes).trimStart()).close();
  if (!found) throw new BadEntry("Its envelope holds no document.");
  return found.syntax.read({
    root: found.root,
    lineCount,
    digest: createHash("sha256").update(said).digest("base64url"),
  });
}

export function all(from: Element | undefined, ...path: string[]): Element[] {
  let found = from ? [from] : [];
  for (const name of path) found = found.flatMap(({ children }) => children.filter((child) => child.name === name));
  return found;
}

export function textAt(from: Element | undefined, ...path: string[]): string {
  const [element] = all(from, ...path);
  const text = tidy(element?.text ?? "");
  if (text.includes("\ufffd")) {
    throw new BadEntry("Its {field} is not in the file's encoding.", { field: element?.name ?? "" });
  }
  return text;
}

/** The value that `read` makes of an element's text. */
export function required(
  read: (text: string) => string | undefined,
  from: Element | undefined,
  ...path: string[]
): string {
  const field = path.join("/");
  const text = textAt(from, ...path);
  if (!text) throw new BadEntry("It has no {field}.", { field });
  const value = read(text);
  if (!value) throw new BadEntry('Its {field} "{value}" is not valid.', { field, value: text.slice(0, 100) });
  return value;
}
