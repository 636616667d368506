// The strings and numbers inside plain data.
import { isObject } from "../../foundations/schema/keywords.ts";

type Leaf = string | number;

const isLeaf = (value: unknown): value is Leaf => typeof value === "string" || typeof value === "number";

export function leavesOf(value: unknown): Leaf[] {
  if (value instanceof Date) return [value.toJSON(), value.getTime()];
  if (isLeaf(value)) return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [];
}

export function mapLeaves<Value>(value: Value, change: (leaf: Leaf) => Leaf): Value {
  if (isLeaf(value)) return change(value) as Value;
  if (Array.isArray(value)) return value.map((part) => mapLeaves(part, change)) as Value;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, mapLeaves(part, change)])) as Value;
}
