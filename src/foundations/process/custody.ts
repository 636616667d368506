// Children lead their own process groups, so nothing ends them with this process unless this module does.
import { GUARDIAN_GRACE_SECONDS, tellGuardian } from "./guardian.ts";
import { listenFor, SIGNALS } from "./signals.ts";
import { endTreesNow } from "./tree.ts";

const leaders = new Set<number>();

const guardGroups = (): void => tellGuardian([...leaders].map((leader) => -leader));

function endAll(): void {
  endTreesNow([...leaders], GUARDIAN_GRACE_SECONDS * 1000);
  for (const leader of leaders) release(leader);
}

function onSignal(signal: NodeJS.Signals): void {
  // Other libraries also re-raise a signal only when they are its last listener, so they must not see this one.
  process.off(signal, onSignal);
  if (process.listenerCount(signal) > 0) {
    process.nextTick(() => leaders.size > 0 && listenFor(signal, onSignal));
    return;
  }
  endAll();
  process.kill(process.pid, signal);
}

/** From now on the leader's tree ends when this process does, however that happens. */
export function hold(leader: number): void {
  if (leaders.size === 0) {
    // First, because another `exit` listener may end the process on the spot.
    process.prependListener("exit", endAll);
    for (const signal of SIGNALS) listenFor(signal, onSignal);
  }
  leaders.add(leader);
  guardGroups();
}

export function release(leader: number): void {
  if (!leaders.delete(leader)) return;
  guardGroups();
  if (leaders.size > 0) return;
  process.off("exit", endAll);
  for (const signal of SIGNALS) process.off(signal, onSignal);
}
