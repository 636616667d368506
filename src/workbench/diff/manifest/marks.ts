import { isDeepStrictEqual } from "node:util";
import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import type { Schema, SchemaDocument } from "../schema/document.ts";
import { compareMark, type Note, quote } from "./changes.ts";
import { type Both, both, type Role } from "./judge.ts";
import { extrasOf, isConstraining, isTrusted, partsOf } from "./outline.ts";

/** The schemas that describe one place of an input or an output, in one version. */
export interface Place {
  document: SchemaDocument;
  schemas: readonly Schema[];
}

const partsAt = ({ document, schemas }: Place): JsonSchema[] => partsOf(document, schemas);

export const defaultsAt = (place: Place): unknown[] =>
  partsAt(place)
    .map((part) => part.default)
    .filter((value) => value !== undefined);

export function compareDefaults(note: Note, path: string, before: Place, after: Place): void {
  const [was, is] = [defaultsAt(before), defaultsAt(after)];
  const missingFrom = (values: unknown[], others: unknown[]): unknown =>
    values.find((value) => !others.some((other) => isDeepStrictEqual(value, other)));
  const [lost, gained] = [missingFrom(was, is), missingFrom(is, was)];
  if (lost !== undefined || gained !== undefined) {
    note("default-changed", path, { before: quote(lost), after: quote(gained) });
  }
}

export function compareOutputMarks(note: Note, path: string, before: Place, after: Place): void {
  const has = (place: Place, mark: string): boolean => partsAt(place).some((part) => part[mark]);
  const untrusted = ({ document, schemas }: Place): number =>
    schemas.filter((schema) => !isTrusted(document, schema)).length;
  if (has(before, "x-trust") && untrusted(after) > untrusted(before)) note("trust-removed", path);
  if (has(after, "x-trust") && untrusted(after) < untrusted(before)) note("trust-added", path);
  compareMark(note, ["output-revealed", "output-redacted"], path, has(before, "x-secret"), has(after, "x-secret"));
}

/** Notes a change in the fields that have no declared name. */
export function compareExtras(note: Note, role: Role, path: string, parts: Both<JsonSchema[]>): void {
  if (role === "output") {
    // An output is open anyway, so it promises such fields only if it says what they hold.
    const [had, has] = both(parts, (list) => extrasOf(list).some(isConstraining));
    compareMark(note, ["output-removed", "output-added"], `${path}.*`, had, has);
    return;
  }
  // Saying nothing lies between the two: the schema allows undeclared input, and most tools refuse it.
  const [was, is] = both(parts, (list) =>
    extrasOf(list).length > 0 ? 1 : list.some((part) => part.additionalProperties === false) ? -1 : 0,
  );
  const isObject = parts.every((list) => list.some((part) => part.properties || [part.type].flat().includes("object")));
  if (was !== is && isObject) note(is < was ? "input-closed" : "input-opened", path);
}
