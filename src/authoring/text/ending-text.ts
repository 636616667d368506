import type { Envelope } from "../../foundations/contract/envelope.ts";
import { formatDuration } from "../../foundations/display/numbers.ts";
import { visible } from "../../foundations/display/visible.ts";
import { commandLine } from "../../foundations/reference/shell-words.ts";
import type { View } from "./view.ts";

/** Keeps a flag and its value on one line while a note is wrapped, so that they can be copied together. */
const GLUE = "\u00a0";

/** The error, and what to do next. The message stays on one line, so that it can be searched for. */
export function errorLines({ error, meta }: Envelope, view: View): string[] {
  if (!error) return [];
  const lines = [`${view.bold(view.red("error:"))} ${view.dim(`${visible(error.code)}:`)} ${visible(error.message)}`];
  const hint = (text: string): number => lines.push(view.wrap(text, `${view.cyan(view.t("hint:"))} `));
  if (error.hint) hint(error.hint);
  if (error.retryAfterMs) hint(view.t("Try again in {time}.", { time: formatDuration(error.retryAfterMs) }));
  return [...lines, ...suggestionLines(meta?.suggestions, view)];
}

function suggestionLines(suggestions: string[][] = [], view: View): string[] {
  return suggestions.map((argv) => `${view.cyan(view.t("try:"))} ${commandLine(argv)}`);
}

/** What `meta` tells a program, told to a person. */
export function noteLines({ meta = {}, ok, data }: Envelope, wasPlan: boolean, view: View): string[] {
  const { t } = view;
  const { operationId, planDigest, nextCursor } = meta;
  // A refusal repeats the key that it was given, though nothing was recorded under it.
  const isKept = ok || data !== null || meta.replayed || meta.suggestions !== undefined;
  const flag = (name: string, value: string): string =>
    commandLine(value.startsWith("-") ? [`${name}=${value}`] : [name, value]).replace(" ", GLUE);
  const notes = [
    ...(meta.truncated ?? []).map(({ path, kept, total }) =>
      t("Only {kept} of {total} entries of {path} are shown. Raise --max-output to see them all.", {
        path,
        kept,
        total,
      }),
    ),
    nextCursor && t("There is more. For the next page, add {flag}", { flag: flag("--cursor", nextCursor) }),
    wasPlan && t("Dry run: nothing was changed."),
    wasPlan &&
      planDigest &&
      t("To apply exactly this plan, replace --dry-run with {flag}", { flag: flag("--expect-plan", planDigest) }),
    operationId &&
      isKept &&
      !wasPlan &&
      (meta.replayed
        ? t("Operation {id} had already run. This is its stored result.", { id: operationId })
        : t("Operation: {id}", { id: operationId })),
  ];
  const lines = notes.flatMap((note) => (note ? view.dim(view.wrap(note).replace(GLUE, " ")) : []));
  return ok ? [...lines, ...suggestionLines(meta.suggestions, view)] : lines;
}
