// Which other programs are in the middle of using a file, as Linux tells it in /proc (proc(5)).
import { type BigIntStats, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";

export const fileIdOf = ({ dev, ino }: Pick<BigIntStats, "dev" | "ino">): string => `${dev} ${ino}`;

/** A process may end or close a file at any moment, and another user's is closed to us. */
function unlessOutOfSight<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** The link of a descriptor can be written if the descriptor can. Pipes and sockets have no path. */
function writtenThrough(link: string): string | undefined {
  if (!readlinkSync(link).startsWith("/") || !(lstatSync(link).mode & 0o200)) return undefined;
  return fileIdOf(statSync(link, { bigint: true }));
}

function writtenBy(pid: string): string[] {
  const descriptors = unlessOutOfSight(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.flatMap((name) => unlessOutOfSight(() => writtenThrough(`/proc/${pid}/fd/${name}`)) ?? []);
}

/** As makedev(3) packs them. */
const deviceOf = (major: bigint, minor: bigint): bigint =>
  ((major & 0xfffn) << 8n) | (minor & 0xffn) | ((minor >> 8n) << 20n);

/** Locks show the databases of other users' programs too. */
function lockedFiles(): [file: string, pid: string][] {
  const table = unlessOutOfSight(() => readFileSync("/proc/locks", "latin1")) ?? "";
  const locks = table.matchAll(/^\d+: (?:POSIX|FLOCK) +\w+ +\w+ +(\d+) (\w+):(\w+):(\d+) /gm);
  return Array.from(locks, ([, pid = "", major, minor, inode = ""]) => {
    const dev = deviceOf(BigInt(`0x${major}`), BigInt(`0x${minor}`));
    return [fileIdOf({ dev, ino: BigInt(inode) }), pid];
  });
}

/** By `fileIdOf`, each file that another process has locked or has open for writing, with that process's id. */
export function filesInUse(): Map<string, string> {
  const pids = unlessOutOfSight(() => readdirSync("/proc").filter(Number)) ?? [];
  const written = pids.flatMap((pid) => writtenBy(pid).map((file): [string, string] => [file, pid]));
  return new Map([...lockedFiles(), ...written].filter(([, pid]) => Number(pid) !== process.pid));
}
