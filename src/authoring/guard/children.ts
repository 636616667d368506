import { descendantsOf, signalEach } from "../../foundations/process/table.ts";
import { nativeLayer } from "./node-internals.ts";
import { shared } from "./shared-state.ts";

/** One descriptor of a child, as `child_process` hands it to the native layer. */
interface Stdio {
  type: string;
  fd?: number;
  [more: string]: unknown;
}

interface ChildHandle {
  pid: number;
  spawn(...args: unknown[]): number;
  hasRef(): boolean;
}

export interface ChildPolicy {
  /** stdin is not the handler's to read. */
  withholdsStdin(): boolean;
  /** Where a child's inherited output must pass, if it cannot go straight to stderr. */
  filter(): ((chunk: Buffer) => void) | undefined;
  /** Called before the thread blocks on a child. Gives the milliseconds that it may. */
  blocking(): number | undefined;
  unblocked(): void;
}

const SIGKILL = 9;

/** Changes the descriptors in place, and gives the places of those that write to our stdout or stderr. */
function redirect(stdio: Stdio[], policy: ChildPolicy): number[] {
  return stdio.flatMap((entry, index) => {
    const fd = entry.type === "wrap" ? (entry.handle as { fd?: number }).fd : entry.fd;
    if (fd === 0 && policy.withholdsStdin()) stdio[index] = { type: "ignore" };
    if (fd !== 1 && fd !== 2) return [];
    stdio[index] = { type: "inherit", fd: 2 };
    return index;
  });
}

function guardSpawnSync(policy: ChildPolicy): void {
  const layer = nativeLayer("spawn_sync");
  const spawn = layer?.spawn;
  if (!spawn) return;
  layer.spawn = (given) => {
    const options = given as { stdio: Stdio[]; timeout?: number; killSignal?: number };
    if (!Array.isArray(options?.stdio)) return spawn(given);
    const inherited = redirect(options.stdio, policy);
    const filter = policy.filter();
    if (filter) for (const index of inherited) options.stdio[index] = { type: "pipe", readable: false, writable: true };
    // Nothing can interrupt this thread while it waits, so the child itself is given the deadline.
    const left = policy.blocking();
    if (left !== undefined && !(options.timeout && options.timeout < left))
      Object.assign(options, { timeout: left, killSignal: SIGKILL });
    const result = spawn(options) as { output?: (Buffer | null)[] };
    for (const index of filter && result.output ? inherited : []) {
      filter?.(result.output?.splice(index, 1, null)[0] ?? Buffer.alloc(0));
    }
    policy.unblocked();
    return result;
  };
}

/** Keeps the children that an author starts without `ctx.exec` off stdout. The result ends their trees. */
export function guardChildren(policy: ChildPolicy): () => void {
  guardSpawnSync(policy);
  let children: ChildHandle[] = [];
  const prototype = nativeLayer<{ Process: { prototype: ChildHandle } }>("process_wrap")?.Process?.prototype;
  if (!prototype?.spawn) return () => {};
  const { spawn } = prototype;
  prototype.spawn = function (this: ChildHandle, ...args: unknown[]): number {
    // Node.js 20 passes one object of options; later releases pass them one by one.
    const stdio = (args.length === 1 ? (args[0] as { stdio: Stdio[] }).stdio : args[4]) as Stdio[];
    if (shared.writing || !Array.isArray(stdio)) return spawn.apply(this, args);
    const inherited = redirect(stdio, policy);
    const filter = policy.filter();
    const Pipe = filter && nativeLayer<{ Pipe: new (kind: number) => object }>("pipe_wrap")?.Pipe;
    const original = stdio.slice();
    const handles = (Pipe ? inherited : []).map((index) => {
      const handle = Pipe && new Pipe(0);
      stdio[index] = { type: "pipe", readable: false, writable: true, handle };
      return handle;
    });
    const error = spawn.apply(this, args);
    stdio.splice(0, stdio.length, ...original);
    if (error) return error;
    for (const handle of handles) {
      const { Socket } = process.getBuiltinModule("node:net");
      new Socket({ handle, readable: true, writable: false } as never)
        .on("data", filter as never)
        .on("error", () => {});
    }
    children = [...children.filter((child) => child.hasRef()), this];
    return 0;
  };
  return () => {
    // A child that was unreferenced was meant to outlive us, and one that has ended has no reference either.
    const pids = children.filter((child) => child.hasRef()).map(({ pid }) => pid);
    signalEach([...pids, ...descendantsOf(pids)], "SIGTERM");
  };
}
