import type { Report } from "sobre";
import type { FileStep } from "sobre/files";
import * as v from "valibot";

const bytes = v.optional(v.pipe(v.string(), v.description("The exact path in base64, if it is not UTF-8")));
const move = v.object({ from: v.string(), fromBytes: bytes, to: v.string(), toBytes: bytes });
const file = { path: v.string(), pathBytes: bytes };
const reason = v.picklist([
  "not-media",
  "not-a-file",
  "private",
  "lone-sidecar",
  "in-place",
  "duplicate",
  "failed",
  "interrupted",
]);

const dateSource = v.picklist(["metadata", "sidecar", "name", "none"]);

export const output = v.object({
  moves: v.array(
    v.object({
      ...move.entries,
      dateSource: v.optional(v.pipe(dateSource, v.description("Where the date came from"))),
    }),
  ),
  deletes: v.array(v.object({ ...file, duplicateOf: v.string(), duplicateOfBytes: bytes })),
  skipped: v.pipe(
    v.array(v.object({ ...file, reason, duplicateOf: v.optional(v.string()), duplicateOfBytes: bytes })),
    v.description("Files left where they are"),
  ),
  repeatedNames: v.pipe(v.array(move), v.description("The moves that add a suffix, because the name was taken")),
});

export type Data = v.InferOutput<typeof output>;
export type Facts = Pick<Data, "skipped" | "repeatedNames">;
export type DateSource = v.InferOutput<typeof dateSource>;
export type Reason = v.InferOutput<typeof reason>;

const sourceOf = (step: FileStep): { path: string; pathBytes?: string } =>
  step.kind === "move" ? { path: step.from, pathBytes: step.fromBytes } : step;

/** Only what happened counts as a move or a delete. The output schema drops the steps' other fields. */
export function result({ steps, done, failed, facts }: Report<FileStep, unknown, Facts>): Data {
  const key = ({ path, pathBytes }: ReturnType<typeof sourceOf>): string => `${path}\0${pathBytes}`;
  const applied = done.map(({ step }) => step);
  const gone = new Set(applied.map((step) => key(sourceOf(step))));
  const refused = new Set(failed.map(({ step }) => key(sourceOf(step))));
  const left = steps.map(sourceOf).filter((source) => !gone.has(key(source)));
  return {
    moves: applied.filter((step) => step.kind === "move"),
    deletes: applied.flatMap((step) =>
      step.kind === "deduplicate" ? { ...step, duplicateOf: step.twin, duplicateOfBytes: step.twinBytes } : [],
    ),
    skipped: [
      ...facts.skipped,
      ...left.map((source) => ({ ...source, reason: refused.has(key(source)) ? "failed" : "interrupted" }) as const),
    ],
    repeatedNames: facts.repeatedNames.filter((name) => gone.has(key({ path: name.from, pathBytes: name.fromBytes }))),
  };
}
