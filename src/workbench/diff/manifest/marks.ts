import { isDeepStrictEqual } from "node:util";
import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import type { Subschema } from "../../../foundations/schema/keywords.ts";
import { hasMark, isTrusted } from "../../../foundations/schema/marks.ts";
import { partsOf } from "../../../foundations/schema/parts.ts";
import { compareMark, type Note, quote } from "./changes.ts";
import { type Both, both, type Role } from "./judge.ts";
import { extrasOf, isConstraining } from "./outline.ts";

/** The schemas that describe one place of an input or an output, in one version. */
export interface PlaceSchemas {
  document: Subschema;
  schemas: readonly Subschema[];
}

const partsAt = ({ document, schemas }: PlaceSchemas): JsonSchema[] => partsOf(schemas, document);

export const defaultsAt = (place: PlaceSchemas): unknown[] =>
  partsAt(place)
    .map((part) => part.default)
    .filter((value) => value !== undefined);

export function compareDefaults(note: Note, path: string, before: PlaceSchemas, after: PlaceSchemas): void {
  const was = defaultsAt(before);
  const is = defaultsAt(after);
  const missingFrom = (values: unknown[], others: unknown[]): unknown =>
    values.find((value) => !others.some((other) => isDeepStrictEqual(value, other)));
  const lost = missingFrom(was, is);
  const gained = missingFrom(is, was);
  if (lost !== undefined || gained !== undefined) {
    note("default-changed", path, { before: quote(lost), after: quote(gained) });
  }
}

/** A list or an object may hold text too, so it needs the mark as a string does. */
const holdsOnlyTrustedText = (schema: Subschema, document: Subschema): boolean =>
  isTrusted(schema, document, ["string", "array", "object"]);

export function compareOutputMarks(note: Note, path: string, before: PlaceSchemas, after: PlaceSchemas): void {
  const has = (place: PlaceSchemas, mark: string): boolean =>
    place.schemas.some((schema) => hasMark(schema, place.document, mark));
  const untrusted = ({ document, schemas }: PlaceSchemas): number =>
    schemas.filter((schema) => !holdsOnlyTrustedText(schema, document)).length;
  if (has(before, "x-trust") && untrusted(after) > untrusted(before)) note("trust-removed", path);
  if (has(after, "x-trust") && untrusted(after) < untrusted(before)) note("trust-added", path);
  const isRedacted = (place: PlaceSchemas): boolean => has(place, "x-secret") && !has(place, "x-reveal");
  compareMark(note, ["output-revealed", "output-redacted"], path, isRedacted(before), isRedacted(after));
}

/** A schema that says nothing ranks between open and closed: it allows undeclared input, but most tools refuse that. */
function opennessOf(parts: JsonSchema[]): number {
  if (extrasOf(parts).length > 0) return 1;
  return parts.some((part) => part.additionalProperties === false) ? -1 : 0;
}

/** Notes a change in the fields that have no declared name. */
export function compareExtras(note: Note, role: Role, path: string, parts: Both<JsonSchema[]>): void {
  if (role === "output") {
    // An output is open anyway, so it promises such fields only if it says what they hold.
    const [had, has] = both(parts, (list) => extrasOf(list).some(isConstraining));
    compareMark(note, ["output-removed", "output-added"], `${path}.*`, had, has);
    return;
  }
  const [was, is] = both(parts, opennessOf);
  const describesObject = parts.every((list) =>
    list.some((part) => part.properties || [part.type].flat().includes("object")),
  );
  if (was !== is && describesObject) note(is < was ? "input-closed" : "input-opened", path);
}
