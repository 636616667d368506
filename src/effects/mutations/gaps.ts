// Data with gaps: a dry run lacks what only the real run knows, and the journal lacks secrets.
import type { Run } from "../../authoring/declaration/model.ts";
import { MASK } from "../../foundations/contract/revealed.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { withoutUnknown } from "../../foundations/schema/optional.ts";
import { placeOf } from "../../foundations/schema/place.ts";

type Path = readonly PropertyKey[];

const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce((holder, key) => (holder as Record<PropertyKey, unknown> | undefined)?.[key], value);

/** An array with a gap cannot be written, so it is left out whole. */
function withoutGaps(value: unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map(withoutGaps);
    return items.includes(undefined) ? undefined : items;
  }
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withoutGaps(field)]));
}

/** Where the author's schema finds fault with the data. */
function faultsIn(data: object, { call }: Run): Path[] {
  const verdict = call.command.declaration.output?.["~standard"].validate(data);
  if (!verdict || verdict instanceof Promise) return [];
  const paths = (verdict.issues ?? []).map(({ path = [] }) =>
    path.map((key) => (typeof key === "object" ? key.key : key)),
  );
  // A strict schema does not know `dryRun`.
  return paths.filter((path) => path.length > 0 && path[0] !== "dryRun");
}

/**
 * Lets the run answer with missing fields, if nothing else is wrong with the data. A dry run names them in
 * `meta.unknown`.
 */
export function allowGaps(data: unknown, run: Run): unknown {
  const { output } = run.call.command.shape;
  if (!isObject(data) || !(data.dryRun || placeOf(output).holds("x-secret"))) return data;
  const faults = faultsIn(data, run);
  const absent = faults.filter((path) => data.dryRun && valueAt(data, path) === undefined);
  const masked = faults.filter((path) => valueAt(data, path) === MASK);
  if (faults.length === 0 || absent.length + masked.length < faults.length) return data;

  const dotted = absent.map((path) => ["data", ...path.filter((key) => typeof key === "string")].join("."));
  const unknown = [...new Set(dotted)];
  run.sink.loosen((schema) => withoutUnknown(schema, unknown));
  if (unknown.length > 0) run.sink.announce({ unknown });
  // The author's schema will not be run, so its defaults are filled in here.
  const filled = withoutGaps(data) as Record<string, unknown>;
  for (const [name, property] of Object.entries(output.properties ?? {})) {
    if (filled[name] === undefined) filled[name] = property.default;
  }
  return filled;
}

/** Shows a dry run's data to a person. The real run that follows may have no gaps. */
export async function confirmWithGaps(data: unknown, run: Run): Promise<boolean | undefined> {
  const answer = await run.sink.confirm(allowGaps(data, run));
  run.sink.loosen(undefined);
  run.sink.announce({ unknown: undefined });
  return answer;
}
