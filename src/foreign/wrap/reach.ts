// Holds a program that works on a whole folder, as git does on its repository, to what a gateway's caller may see.
import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { hiddenByCaller, rootsOfCaller } from "../../foundations/contract/reach.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import type { ProgramContext } from "./errors.ts";
import { givenValue, type Names, textOf, type Values } from "./template.ts";

export const REACH_ERRORS = {
  NOT_ALLOWED: { exit: 3, retryable: false, summary: "It would work outside the folders that a gateway serves" },
} as const;

/** The lists with which a command line can narrow itself. Both are empty outside a gateway. */
export const REACH_NAMES: Names = { served: { type: "array" }, hidden: { type: "array" } };

export interface Reach {
  /** Finds the folder, or file, that the program works on. */
  find(): Promise<string>;
  /** The command line uses `{served}`. */
  canNarrow: boolean;
  /** By input, the values with which a call would get past `{served}` and `{hidden}`. */
  escapes: [name: string, pattern: RegExp][];
}

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** They match a path and all that is under it. The first character is escaped too, or git would take it for no glob. */
function globsFor(path: string): string[] {
  const exact = path.replace(/^.|[*?[\\]/gsu, "\\$&");
  return [exact, `${exact}/**`];
}

/** Gives the values of `REACH_NAMES`, or throws for a call that cannot be held to them. */
export async function narrowing(
  { find, canNarrow, escapes }: Reach,
  input: Values,
  ctx: ProgramContext,
): Promise<Values> {
  const roots = rootsOfCaller(ctx.env);
  const allHidden = hiddenByCaller(ctx.env);
  // A path that is gone can only have come from an input, which the gateway has checked.
  const folder = roots || allHidden.length > 0 ? realPathOf(await find()) : undefined;
  if (folder === undefined) return { served: [], hidden: [] };

  const isDivided = roots !== undefined && !roots.some((root) => isWithin(folder, root));
  const served = isDivided ? roots.filter((root) => isWithin(root, folder)) : [];
  if (isDivided && !(canNarrow && served.length > 0)) {
    throw ctx.error("NOT_ALLOWED", "This command works on a whole folder, of which only a part is served.");
  }
  const hidden = allHidden.filter((path) => isWithin(path, folder)).flatMap((path) => globsFor(relative(folder, path)));
  const [name] = escapes.find(([key, pattern]) => pattern.test(textOf(givenValue(input, key) ?? ""))) ?? [];
  if (name === undefined || served.length + hidden.length === 0) return { served, hidden };
  throw ctx.error("NOT_ALLOWED", "This value of {name} could lead to files that are not served.", { values: { name } });
}
