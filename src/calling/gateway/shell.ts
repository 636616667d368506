// `sobre exec` on one folder, as a tool with one command that takes a line of shell.
import type { BigIntStats } from "node:fs";
import { join } from "node:path";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { pathOf } from "../../foundations/disk/paths.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import { refusal } from "../client/errors.ts";
import type { ApprovalRequest, Approve, PlanSummary } from "../client/types.ts";
import type { Backend } from "./backend.ts";

interface Change {
  kind: string;
  path: string;
  pathBytes?: string;
  replaces?: boolean;
  /** What the path holds afterwards. It is absent for a regular file. */
  type?: string;
}

interface Report {
  dryRun: boolean;
  changes: Change[];
}

const INPUT = {
  type: "object",
  properties: { command: { type: "string", minLength: 1, description: "A command line for sh" } },
  required: ["command"],
  additionalProperties: false,
};

const changesNothing = ({ plan, truncated }: ApprovalRequest): boolean =>
  (plan as Report).changes.length === 0 && truncated === undefined;

function hasType(entry: BigIntStats, type: string | undefined): boolean {
  if (type === "folder") return entry.isDirectory();
  if (type === "link") return entry.isSymbolicLink();
  return type === "pipe" ? entry.isFIFO() : entry.isFile();
}

/** A rename takes away whatever is at its path, and so does an entry of another type, although neither is a `delete`. */
function takesAway(change: Change, root: string): boolean {
  const { kind, replaces, type } = change;
  if (kind === "delete" || replaces) return true;
  if (kind === "create") return false;
  try {
    const before = exactEntry(join(root, pathOf("path", change)));
    return before !== undefined && (kind === "rename" || !hasType(before, type));
  } catch {
    // A bound that cannot be checked is not met.
    return true;
  }
}

/** The whole command is one step, so an allowance's bounds are checked against its file changes instead. */
function summaryOf({ plan, truncated }: ApprovalRequest, root: string): PlanSummary | undefined {
  const { changes } = plan as Report;
  const kinds: Record<string, number> = {};
  for (const change of changes) {
    const kind = takesAway(change, root) ? "delete" : change.kind;
    kinds[kind] = (kinds[kind] ?? 0) + 1;
  }
  return truncated ? undefined : { steps: changes.length, destructive: "delete" in kinds, kinds };
}

/** `sobre` is a backend for the `sobre` command, working in the root. Commands find the folders in `hide` empty. */
export function shellOn(sobre: Backend, hide: readonly string[]): Backend {
  const exec = sobre.manifest.commands.find(({ operation }) => operation === "sobre.exec") as CommandManifest;
  const run: CommandManifest = {
    ...exec,
    path: ["run"],
    operation: "shell.run",
    summary: "Run a shell command in the served folder, with no network",
    description: "A command that changes no file just runs. Any other waits for approval of its actual changes.",
    input: INPUT,
    positional: ["command"],
    examples: [],
  };

  const send: Backend["send"] = async (_, { command, ...unknown }, options, sink) => {
    if (typeof command !== "string" || Object.keys(unknown).length > 0) {
      throw refusal("INVALID_ARGUMENTS", "The only input is command, which must be a string.");
    }
    let harmless: ApprovalRequest | undefined;
    const approve: Approve = (request) => {
      if (!request.replayed && changesNothing(request)) harmless = request;
      const own = {
        ...request,
        operation: run.operation,
        path: run.path,
        input: { command },
        summary: summaryOf(request, sobre.folder),
      };
      return !harmless && options.approve !== undefined && options.approve(own);
    };
    const named: typeof sink =
      sink &&
      ((events, bytes) =>
        sink(
          events.filter(({ type }) => type !== "started"),
          bytes,
        ));
    const result = await sobre.send(
      exec.path,
      { command: ["sh", "-c", command], isolate: true, hide },
      { ...options, approve },
      named,
    );
    result.operation = run.operation;
    if (!harmless) return result;
    // The command changed no file, so its dry run has already done all of its work.
    const data = { ...(harmless.plan as Report), dryRun: false };
    return { ...result, ok: true, data, error: null, warnings: harmless.warnings, exitCode: 0 };
  };
  const { contract, version } = sobre.manifest;
  const manifest = { contract, name: "shell", version, commands: [run] };
  return { ...sobre, manifest, send, identity: JSON.stringify(["shell", sobre.folder]) };
}
