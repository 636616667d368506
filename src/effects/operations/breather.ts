const EVERY_MS = 20;

/** Gives a function to await in a loop whose work may never wait, so that signals and deadlines are still noticed. */
export function createBreather(): () => Promise<void> | undefined {
  let last = Date.now();
  return () => {
    if (Math.abs(Date.now() - last) < EVERY_MS) return undefined;
    return new Promise((resolve) => {
      setImmediate(() => {
        last = Date.now();
        resolve();
      });
    });
  };
}
