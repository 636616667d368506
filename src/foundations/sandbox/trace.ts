// strace's record of the system calls that an overlay has refused.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { decodePath } from "../disk/paths.ts";
import { exactEntry } from "../disk/trees.ts";
import type { Environment } from "../disk/user-folders.ts";
import { findProgram } from "../process/programs.ts";

/**
 * strace stops a new process or thread at every system call until it has seen one that it traces. Bubblewrap, the C
 * libraries and Go each make one of these first, so tracing them too makes all their later calls free.
 */
const FIRST_CALLS = "umask,set_robust_list,set_tid_address,sigaltstack";
/** A refused rename leaves no mark, and a program may hide the error, so strace records it. */
const TRACED = `/^rename,ptrace,${FIRST_CALLS}`;
/** Every other call that can make an overlay copy something up. Tracing them slows a command down. */
const WRITING =
  "/^(open|creat|mkdir|mknod|unlink|rmdir|link|symlink|truncate|[fl]?ch(mod|own)|f?utime|[fl]?(set|remove)xattr)";
const TRACER = "strace -f -qq --seccomp-bpf -Z -e signal=none".split(" ");

export const hasTracer = ({ PATH = "" }: Environment): boolean => findProgram("strace", PATH) !== undefined;

export function tracerFor(folder: string, tracesWrites: boolean): string[] {
  const calls = tracesWrites ? `${TRACED},${WRITING}` : TRACED;
  return [...TRACER, "-e", `trace=${calls}`, "-o", `${folder}/trace`];
}

/** A rename to or from a temporary folder, as `mv "$(mktemp)" file` tries, would be refused on a copy too. */
function crossesFilesystems(call: string, outside: readonly string[]): boolean {
  const folders = Array.from(call.matchAll(/[( ]"(\/[^"\\]*)\/[^"\\/]+"[,)]/g), ([, folder = ""]) => folder);
  return folders.some((folder) => outside.includes(folder));
}

/**
 * Whether the command met a limit of the overlay: a refused rename, a debugger of its own, or another's file.
 * `outside` are the temporary folders that are not part of the root.
 */
export function wasHindered(folder: string, errors: string, outside: readonly string[]): boolean {
  const failedCalls = readFileSync(`${folder}/trace`, "latin1").split("\n");
  const hinders = (call: string): boolean =>
    /EXDEV|EOVERFLOW|ptrace\(/.test(call) && !crossesFilesystems(call, outside);
  return failedCalls.some(hinders) || /Value too large/.test(errors);
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", v: "\v", f: "\f" };

/** strace writes a name as C does. */
function unquoted(text: string): string {
  const bytes = text.replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal, sign) =>
    octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[sign] ?? sign),
  );
  return decodePath(Buffer.from(bytes, "latin1"));
}

/** The last names of each source and destination that a rename refused as lying on two filesystems. */
export function crossingsIn(folder: string): [from: string, to: string][] | undefined {
  if (!exactEntry(`${folder}/trace`)) return undefined;
  const calls = readFileSync(`${folder}/trace`, "latin1").match(/rename.*EXDEV/g) ?? [];
  return calls.map((call) => {
    const [from = "", to = ""] = Array.from(call.matchAll(/"((?:[^"\\]|\\.)*)"/g), ([, text = ""]) => unquoted(text));
    return [basename(from), basename(to)];
  });
}
