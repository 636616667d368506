import type { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { encodeJson } from "../../foundations/codec/writer.ts";
import { MASK } from "../../foundations/contract/revealed.ts";

type Fields = Record<string, unknown> | undefined;

const follow = (value: unknown, steps: readonly string[]): Fields =>
  steps.reduce((holder, step) => holder?.[step] as Fields, value as Fields);

/** The strings that `data` holds at the paths of a command's `reveals`. */
export function revealedIn(data: unknown, paths: readonly string[] = []): [path: string, secret: string][] {
  return paths.flatMap((path) => {
    const value: unknown = follow(data, path.split("."));
    return typeof value === "string" && value !== MASK ? [[path, value]] : [];
  });
}

/**
 * Puts secrets back into the data that a writer has left in `out` from `start` on, and gives their paths in the
 * envelope. The writer masks them as it does any secret, so a mistake here hides one and never shows one.
 */
export function reveal(secrets: [path: string, secret: string][], out: ByteSink, start: number): string[] {
  if (secrets.length === 0) return [];
  const data: unknown = JSON.parse(out.view().toString("utf8", start));
  const paths = secrets.flatMap(([path, secret]) => {
    const steps = path.split(".");
    const key = steps.pop() as string;
    const holder = follow(data, steps);
    if (holder?.[key] !== MASK) return [];
    holder[key] = secret;
    return `data.${path}`;
  });
  out.length = start;
  out.text(encodeJson(data));
  return paths;
}
