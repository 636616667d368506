// A schema, reduced to what C#, Python and Go can all hold and go on reading when the tool changes safely.
// Limits, formats and lists of values are left to `sobre run`, so no generated code refuses what the tool may write.
import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { fixedValues, itemsOf, type Subschema } from "../../../foundations/schema/keywords.ts";
import { holdsMark } from "../../../foundations/schema/marks.ts";
import { partsOf } from "../../../foundations/schema/parts.ts";
import { extrasOf, fieldsOf, isConstraining } from "../../diff/manifest/outline.ts";
import { literal, type Names, oneLine } from "../spelling.ts";
import { type Allowed, allowedBy, requiredBy } from "./allowed.ts";

export type Scalar = "any" | "string" | "integer" | "number" | "boolean";

export type Shape = { nullable?: boolean } & (
  | { kind: Scalar }
  | { kind: "array" | "map"; of: Shape }
  | { kind: "class"; name: string }
);

export interface Field {
  name: string;
  shape: Shape;
  required: boolean;
  description: string;
  /** Its value is a secret or has one inside, so printing an object must not show it. */
  holdsSecret: boolean;
}

/** The fields of each class, by its name. */
export type Classes = Map<string, Field[]>;

export const secretFieldsOf = (classes: Classes, name: string): string[] =>
  (classes.get(name) ?? []).filter(({ holdsSecret }) => holdsSecret).map((field) => field.name);

export interface Declared {
  names: Names;
  classes: Classes;
  /** The shapes that were made already, by what they were made from. */
  known: Map<string, Shape>;
}

const ANY: Shape = { kind: "any" };

function describe(parts: JsonSchema[]): string {
  const values = new Set(parts.flatMap((part) => fixedValues(part) ?? []).filter((value) => typeof value === "string"));
  const notes = [
    oneLine(parts.find((part) => part.description)?.description),
    values.size > 0 ? `(${[...values].map(literal).join(", ")})` : "",
  ];
  return notes.filter(Boolean).join(" ");
}

/** The shape of a schema's values. Its classes are added to `declared`, named after `name` and their fields. */
export function shapeOf(name: string[], root: JsonSchema, role: "input" | "output", declared: Declared): Shape {
  const { names, classes, known } = declared;

  function keyOf(...facts: unknown[]): string {
    const text = JSON.stringify([role, ...facts]);
    // A reference means something else under another root.
    return text.includes('"$ref"') ? literal(name) + text : text;
  }

  function field(key: string, schemas: Subschema[], isRequired: boolean, path: string[]): Field {
    const parts = partsOf(schemas, root);
    // The tool fills in a default, and reads a variable, by itself.
    const isSupplied = role === "input" && parts.some((part) => part.default !== undefined || part["x-env"]);
    const required = isRequired && !isSupplied;
    const shape = of(schemas, [...path, key]);
    // These languages have one null, and in an optional field it means that the field is left out.
    return {
      name: key,
      shape: required ? shape : { ...shape, nullable: false },
      required,
      description: describe(parts),
      holdsSecret: parts.some((part) => holdsMark(part, root, "x-secret")),
    };
  }

  function object(schemas: Subschema[], parts: JsonSchema[], path: string[]): Shape {
    const fields = fieldsOf(parts);
    const extras = extrasOf(parts);
    const isInput = role === "input" && schemas[0] === root;
    if (extras.some(isConstraining) || (fields.size === 0 && !isInput)) {
      const values = [...extras, ...[...fields.values()].flat()];
      return collection("map", values, path);
    }
    const required = requiredBy(schemas, root);
    const key = keyOf([...fields], [...required]);
    const made = known.get(key);
    if (made) return made;
    const shape: Shape = { kind: "class", name: names.take(...path) };
    known.set(key, shape);
    classes.set(
      shape.name,
      [...fields].map(([key, own]) => field(key, own, required.has(key), path)),
    );
    return shape;
  }

  const open = new Set<string>();
  function collection(kind: "array" | "map", members: Subschema[], path: string[]): Shape {
    const key = keyOf(kind, members, known.size);
    // Only a class can hold itself.
    if (members.length === 0 || open.has(key)) return { kind, of: ANY };
    open.add(key);
    const shape = { kind, of: of(members, [...path, kind === "array" ? "Item" : "Value"]) };
    open.delete(key);
    return shape;
  }

  function ofType(type: Allowed, schemas: Subschema[], parts: JsonSchema[], path: string[]): Shape {
    if (type === "object") return object(schemas, parts, path);
    if (type !== "array") return type === "null" ? ANY : { kind: type };
    const members = parts.flatMap((part) => {
      const { leading, rest } = itemsOf(part);
      const isOpen = leading.length > 0 ? !(leading.length >= Number(part.maxItems)) : part.type === "array";
      return [...leading, rest ?? isOpen];
    });
    return collection("array", members.filter(Boolean), path);
  }

  /** The shape of a value that fits any one of `schemas`. */
  function of(schemas: Subschema[], path: string[]): Shape {
    const parts = partsOf(schemas, root);
    const types = allowedBy(schemas, root);
    const nullable = types.delete("null");
    if (role === "output" && parts.some((part) => part["x-secret"])) return { kind: "string", nullable };
    if (types.has("number")) types.delete("integer");
    const isInput = role === "input" && schemas[0] === root;
    const [onlyType] = types.size === 1 ? types : [];
    const type = isInput ? "object" : onlyType;
    return type ? { ...ofType(type, schemas, parts, path), nullable } : ANY;
  }

  return of([root], name);
}
