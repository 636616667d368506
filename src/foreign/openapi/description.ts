// An OpenAPI description as it was read. Nothing in it has been checked, so any part may have any shape.
import { isObject } from "../../foundations/schema/keywords.ts";
import { pointerSteps } from "../../foundations/schema/references.ts";

export type Part = Record<string, unknown>;

/** Stands in place of a reference that was not followed, and says why. */
export const UNREAD = "x-sobre-unread";

/** Why an operation cannot be a command. */
export class Unsupported extends Error {}

export const partOf = (value: unknown): Part => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string =>
  typeof value === "string" || typeof value === "number" ? String(value) : "";

/** The first paragraph of a description's text, on one line and with no character that hides or controls. */
export function proseOf(value: unknown, longest: number): string {
  const [paragraph = ""] = textOf(value)
    .slice(0, 8 * longest)
    .trim()
    .split(/\n\s*\n/);
  const withoutLinks = paragraph.replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1");
  const characters = [...withoutLinks.replace(/[\s\p{C}]+/gu, " ").trim()];
  return characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : characters.join("");
}

function targetOf(root: Part, reference: string): unknown {
  if (!reference.startsWith("#/")) return undefined;
  return pointerSteps(reference).reduce<unknown>(
    (holder, key) => (holder && Object.hasOwn(holder, key) ? (holder as Part)[key] : undefined),
    root,
  );
}

/** What a part stands for, once its references are followed. */
export function resolve(root: Part, value: unknown): Part {
  const seen = new Set<Part>();
  let part = partOf(value);
  while (typeof part.$ref === "string") {
    const target = targetOf(root, part.$ref);
    if (target === undefined || seen.has(part)) return { [UNREAD]: `The reference ${part.$ref} leads to nothing.` };
    seen.add(part);
    part = partOf(target);
  }
  return part;
}

/** As `resolve`, for a part without which no request can be made. */
export function resolveNeeded(root: Part, value: unknown): Part {
  const part = resolve(root, value);
  if (UNREAD in part) throw new Unsupported(textOf(part[UNREAD]));
  return part;
}
