import * as v from "valibot";
import { described } from "../../foundations/codec/described.ts";
import type { Report } from "../../index.ts";

export interface Change {
  path: string;
  pathBytes?: string | undefined;
  kind: "create" | "modify" | "delete" | "rename";
  from?: string | undefined;
  fromBytes?: string | undefined;
  /** The rename takes the place of something, which is deleted. */
  replaces?: boolean | undefined;
  /** Absent for a regular file. */
  type?: "folder" | "link" | "pipe" | "socket" | undefined;
}

/** What a reviewer is shown of one change. */
export interface Preview {
  path: string;
  note?: string | undefined;
  diff?: string | undefined;
  runsLater?: boolean | undefined;
}

export interface Facts {
  exitCode: number;
  stdout: string;
  stderr: string;
  changes: Change[];
  network?: boolean | undefined;
}

export type CommandData = Facts & { previews?: Preview[] | undefined };

const text = v.optional(v.string());

export const commandOutput: v.GenericSchema<CommandData> = v.object({
  exitCode: v.pipe(v.number(), v.integer()),
  stdout: described(v.string(), "The start and the end, if there is more than 64 KiB"),
  stderr: v.string(),
  changes: v.array(
    v.object({
      path: described(v.string(), "Relative to the root"),
      pathBytes: text,
      kind: v.picklist(["create", "modify", "delete", "rename"]),
      from: text,
      fromBytes: text,
      replaces: v.optional(described(v.boolean(), "The rename takes the place of something, which is deleted")),
      type: v.optional(described(v.picklist(["folder", "link", "pipe", "socket"]), "Absent for a regular file")),
    }),
  ),
  network: v.optional(
    described(v.boolean(), "The command had the network. What it did there is not previewed or undone"),
  ),
  previews: v.optional(
    described(
      v.array(
        v.object({
          path: v.string(),
          note: text,
          diff: text,
          runsLater: v.optional(described(v.boolean(), "The change can make code run later, as a git hook does")),
        }),
      ),
      "In a dry run, what the changes hold",
    ),
  ),
});

export function commandResult({ dryRun, facts, preview }: Report<unknown, unknown, Facts>): CommandData {
  const previews = dryRun ? (preview as Preview[] | undefined) : undefined;
  return previews?.length ? { ...facts, previews } : facts;
}
