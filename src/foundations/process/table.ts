import { readdirSync, readFileSync } from "node:fs";

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
}

/** Where the count of threads comes among the fields after the name. */
const THREADS = 17;

function linuxRow(pid: string): string {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    // The name in brackets may hold any character; the state, the parent and the group follow it (proc(5)).
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", THREADS + 1);
    // The state is that of the first thread alone, which may end before the others.
    if (Number(fields[THREADS]) > 1) fields[0] = "R";
    return `${pid} ${fields.join(" ")}`;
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
