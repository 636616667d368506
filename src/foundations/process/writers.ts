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

const tableAt = (path: string): string => unlessOutOfSight(() => readFileSync(path, "latin1")) ?? "";

/** The tables give a device as two numbers in hexadecimal, which makedev(3) packs into one. */
function fileInTable({ major = "", minor = "", inode = "" }: Record<string, string> = {}): string {
  const [high, low] = [BigInt(`0x${major}`), BigInt(`0x${minor}`)];
  return fileIdOf({ dev: (high << 8n) | (low & 0xffn) | ((low >> 8n) << 20n), ino: BigInt(inode) });
}

const LOCK = /^\d+: (?:POSIX|FLOCK) +\w+ +\w+ +(?<pid>\d+) (?<major>\w+):(?<minor>\w+):(?<inode>\d+) /gm;
const SHARED_WRITABLE_MAP = /^\S+ .w.s \w+ (?<major>\w+):(?<minor>\w+) (?<inode>\d+) /gm;

/** The link of a descriptor can be written if the descriptor can. Pipes and sockets have no path. */
const isWritable = (link: string): boolean => readlinkSync(link).startsWith("/") && (lstatSync(link).mode & 0o200) > 0;

function usedBy(pid: string): string[] {
  const descriptors = unlessOutOfSight(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  const links = descriptors.map((name) => `/proc/${pid}/fd/${name}`);
  const written = links.filter((link) => unlessOutOfSight(() => isWritable(link)));
  const opened = [`/proc/${pid}/cwd`, ...written].flatMap(
    (link) => unlessOutOfSight(() => fileIdOf(statSync(link, { bigint: true }))) ?? [],
  );
  const maps = tableAt(`/proc/${pid}/maps`).matchAll(SHARED_WRITABLE_MAP);
  return [...opened, ...Array.from(maps, ({ groups }) => fileInTable(groups))];
}

/**
 * By `fileIdOf`, each file that another process has locked, or has open or mapped for writing, and each folder that one
 * works in, with that process's id. Only the locks of another user's processes can be seen.
 */
export function filesInUse(): Map<string, string> {
  const users = new Map<string, string>();
  const isOther = (pid: string): boolean => Number(pid) > 0 && Number(pid) !== process.pid;
  for (const { groups } of tableAt("/proc/locks").matchAll(LOCK)) {
    if (groups?.pid && isOther(groups.pid)) users.set(fileInTable(groups), groups.pid);
  }
  const pids = unlessOutOfSight(() => readdirSync("/proc").filter(isOther)) ?? [];
  for (const pid of pids) for (const file of usedBy(pid)) users.set(file, pid);
  return users;
}
