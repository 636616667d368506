// A handler that emits may return while work that it started is still to emit, as `forEach(async …)` does. Node.js
// cannot say whose work is pending, but it can say how much there is.

import type { Run } from "./model.ts";

/** Work that ends by itself, such as reading a file. */
const REQUEST = /Req|Immediate|Connect/;
/** Work that may also have been left open on purpose. */
const HANDLE = /Timeout|Process|TCPSocket/;
/** How long after the last item it is worth waiting. Where other code shares the process, the work may be that code's. */
const PATIENCE_MS = { own: 2000, shared: 250 };
const POLL_MS = 2;

const pendingWork = (): string[] => process.getActiveResourcesInfo?.() ?? [];

function hasMoreThan(before: readonly string[], matters: (kind: string) => boolean): boolean {
  const now = pendingWork();
  const count = (kinds: readonly string[], kind: string): number => kinds.filter((each) => each === kind).length;
  return [...new Set(now)].some((kind) => matters(kind) && count(now, kind) > count(before, kind));
}

/** Calls a handler that may emit. Unless it returns its items, this then waits for the work that it left running. */
export async function withStragglers<Given>(
  { call, sink, lifetime }: Run,
  handler: () => Given,
  returnsItems: (given: Awaited<Given>) => boolean,
): Promise<Awaited<Given>> {
  const before = pendingWork();
  const { cleanUps } = lifetime;
  const returned = handler();
  const given = await returned;
  const isOwn = call.host.overseer !== undefined || call.host.exclusive || returned === given;
  if (returnsItems(given) || (!isOwn && sink.emitted > 0)) return given;

  // If the handler has emitted and registered a clean-up, its open connections are probably for that clean-up to close.
  const closesLater = sink.emitted > 0 && lifetime.cleanUps > cleanUps;
  const matters = (kind: string): boolean => REQUEST.test(kind) || (!closesLater && HANDLE.test(kind));
  let [emitted, lastItemAt] = [sink.emitted, Date.now()];
  for (let waitMs = 0; !lifetime.stopped; waitMs = POLL_MS) {
    await new Promise((resolve) => (waitMs ? setTimeout(resolve, waitMs) : setImmediate(resolve)));
    // The timer that has just fired is still counted until its turn is over.
    if (waitMs) await new Promise(setImmediate);
    if (!hasMoreThan(before, matters)) break;
    if (sink.emitted > emitted) [emitted, lastItemAt] = [sink.emitted, Date.now()];
    if (Date.now() - lastItemAt < PATIENCE_MS[isOwn ? "own" : "shared"]) continue;
    const message = "The command returned with a timer, a connection or a program still open, so items may be missing.";
    if (isOwn) sink.warn({ type: "warning", code: "WORK_LEFT_RUNNING", message: call.translate(message) });
    break;
  }
  return given;
}
