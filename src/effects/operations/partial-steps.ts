// One step may make many changes. Under `--skip-conflicts`, its handler may leave out those that are in conflict.

const partial = new WeakSet<object>();

export function allowPartial(steps: readonly unknown[], allowed: boolean): void {
  for (const step of steps) {
    if (typeof step === "object" && step !== null) partial[allowed ? "add" : "delete"](step);
  }
}

export const mayBePartial = (step: object): boolean => partial.has(step);
