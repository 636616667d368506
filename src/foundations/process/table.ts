import { readdirSync, readFileSync } from "node:fs";

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
}

/** Where the count of threads comes among the fields after the name. */
const THREADS = 17;
/** Where the start time comes among them. */
const START = 19;

/** The name in brackets may hold any character; the state, the parent and the group follow it (proc(5)). */
function fieldsOf(pid: string | number): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", START + 1);
  // The state is that of the first thread alone, which may end before the others.
  if (Number(fields[THREADS]) > 1) fields[0] = "R";
  return fields;
}

/** When a process started, in ticks since Linux did. Gives nothing if it has ended, or on another system. */
export function startOf(pid: number): string | undefined {
  try {
    const fields = fieldsOf(pid);
    return /^[ZX]/.test(fields[0] ?? "") ? undefined : fields[START];
  } catch {
    return undefined;
  }
}

function linuxRow(pid: string): string {
  try {
    return `${pid} ${fieldsOf(pid).join(" ")}`;
  } catch {
    return "";
  }
}

function rowsFromPs(): string[] {
  const args = ["-A", "-o", "pid=", "-o", "state=", "-o", "ppid=", "-o", "pgid="];
  return `${process.getBuiltinModule("node:child_process").spawnSync("/bin/ps", args).stdout}`.split("\n");
}

/** The processes that still run. A zombie answers `kill(pid, 0)` until it is reaped, so that call cannot tell. */
export function runningProcesses(): ProcessRow[] {
  const rows = process.platform === "linux" ? readdirSync("/proc").filter(Number).map(linuxRow) : rowsFromPs();
  return rows.flatMap((row) => {
    const [pid, state = "Z", parent, group] = row.trim().split(/\s+/, 4);
    return /^[ZX]/.test(state) ? [] : { pid: Number(pid), parent: Number(parent), group: Number(group) };
  });
}

/** The children of these processes, their children, and so on. */
export function descendantsOf(pids: readonly number[]): number[] {
  if (pids.length === 0 || process.platform === "win32") return [];
  const table = runningProcesses();
  const found = new Set(pids);
  for (const pid of found) for (const row of table) if (row.parent === pid) found.add(row.pid);
  return [...found].slice(pids.length);
}

export function signalEach(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended by itself.
    }
  }
}
