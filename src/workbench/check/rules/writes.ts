import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { needsTracer } from "../helpers.ts";
import type { Rule } from "../rule.ts";
import { isPassing } from "../tree.ts";
import { each, fail, quote, skip } from "../verdict.ts";
import { describeChanges, isInWork, WORKSPACE } from "../workspace.ts";

/** A path in strace's record, after the folder that it is relative to if the call takes one. */
const PATH = /(?:\w+<((?:<workspace>)?[^>]*)>, )?"((?:[^"\\]|\\.)*)"/g;
/** Devices, and what runtimes keep for themselves. */
const NOT_DATA = /^\/(?:dev|proc|sys)\/|^\/tmp\/(?:hsperfdata_|\.dotnet)|\/__pycache__(?:\/|$)/;
const SHARED_FOLDERS = ["/", "/tmp", "/var/tmp"];

/** Joins the halves of each call that another process's call came between. */
function callsIn(trace: string): string[] {
  const unfinished = new Map<string, string>();
  return trace.split("\n").flatMap((line) => {
    const [, pid = "", text = ""] = /^(\d+)\s+(.*)$/.exec(line) ?? [];
    if (!text.endsWith("<unfinished ...>")) {
      return text.replace(/^<\.\.\. \w+ resumed>/, () => unfinished.get(pid) ?? "");
    }
    unfinished.set(pid, text);
    return [];
  });
}

/** The paths outside the workspace that a call changed, or would have changed but for the sandbox. */
function changedOutside(call: string): string[] {
  const isRefused = call.includes("= -1 EROFS");
  if (call.includes(" = -1 ") && !isRefused) return [];
  if (call.startsWith("open") && !/O_WRONLY|O_RDWR|O_CREAT|O_TRUNC/.test(call)) return [];
  const inside = (path: string): string => path.replace(WORKSPACE, `/${WORKSPACE}`);
  const paths = [...call.matchAll(PATH)].map(([, folder = `${WORKSPACE}/work`, path = ""]) =>
    resolve(inside(folder), inside(path)),
  );
  // A new scratch file in a shared temporary folder harms nobody.
  const isSomeones = (path: string): boolean =>
    existsSync(path) || (existsSync(dirname(path)) && !SHARED_FOLDERS.includes(dirname(path)));
  // A link only names its target.
  return (/^(?:sym)?link/.test(call) ? paths.slice(-1) : paths).filter(
    (path) => !NOT_DATA.test(path) && !SHARED_FOLDERS.includes(path) && (isRefused || isSomeones(path)),
  );
}

export const writeRules: Rule[] = [
  {
    id: "read-only",
    level: "core",
    anyTool: true,
    summary: "A read command leaves its folder as it was, even for a moment",
    fix: "Declare the command's effect as write or destructive, or keep caches out of the working folder. If it has to take a lock there, say in its description that it holds a lock.",
    async command(subject) {
      if (subject.hasEffects) skip("The command has effects.");
      const mayLock = /\b(?:holds|takes)\b[^.]*\block\b(?! file)/i.test(`${subject.command?.description}`);
      await each(await subject.successes(), async (example) => {
        const run = await example.plain();
        const changes = run.changes.filter((change) => isInWork(change) && !(mayLock && isPassing(change)));
        if (changes.length > 0) fail(run, `It ${describeChanges(changes)}.`);
      });
    },
  },
  {
    id: "no-outside-writes",
    level: "core",
    anyTool: true,
    summary: "A read command or a dry run writes nothing elsewhere on the machine",
    fix: "Change files only in a real run of a command that is declared to have effects.",
    async command(subject) {
      await needsTracer(subject.setting.lab);
      await each(await subject.finished(), async (example) => {
        const { trace } = await example.run({ wiring: "traced" });
        const [path] = callsIn(trace ?? skip("strace recorded nothing.")).flatMap(changedOutside);
        // No shell line is given, because outside the sandbox it would do the damage.
        if (path) fail(undefined, `${subject.hasEffects ? "The dry run" : "It"} tried to change ${quote(path)}.`);
      });
    },
  },
];
