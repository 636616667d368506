// A process that listens for a signal is no longer ended by it, even while it is too busy to run the listener. So all
// of Sobre's listeners are added here, where they can be taken back together.

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export type StopSignal = (typeof SIGNALS)[number];

const listeners = new Set<NodeJS.SignalsListener>();
let leftAlone = false;

export function listenFor(signal: NodeJS.Signals, listener: NodeJS.SignalsListener): void {
  if (leftAlone || process.listeners(signal).includes(listener)) return;
  listeners.add(listener);
  process.prependListener(signal, listener);
}

/** From now on a signal ends the process at once, as far as Sobre has a say. */
export function leaveSignalsAlone(): void {
  leftAlone = true;
  for (const signal of SIGNALS) for (const listener of listeners) process.off(signal, listener);
}
