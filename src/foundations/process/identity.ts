// A name for a process on Linux, by which a later one can tell that it has ended.
import { createHash } from "node:crypto";
import { readlinkSync } from "node:fs";
import { startOf } from "./table.ts";

/** A folder may be shared with other machines and containers, where the same number is another process. */
function placeOfThis(): string {
  const place = `${process.getBuiltinModule("node:os").hostname()} ${readlinkSync("/proc/self/ns/pid")}`;
  return createHash("sha256").update(place).digest("hex").slice(0, 12);
}

/** Numbers are used again, so the name has the start time too. */
export function processName(): string {
  const start = startOf(process.pid);
  return start === undefined ? "unknown" : `${placeOfThis()}.${process.pid}.${start}`;
}

/** Gives nothing for a process that cannot be seen from here. */
export function isRunning(name: string): boolean | undefined {
  const [place, pid, start] = name.split(".");
  if (startOf(process.pid) === undefined || place !== placeOfThis()) return undefined;
  return startOf(Number(pid)) === start;
}
