import type { Clearer, Operation } from "../operations/store.ts";
import type { Driver, Queries } from "./driver.ts";
import { readFormat } from "./format.ts";
import { readPages, selectOperations } from "./operation-rows.ts";

function* uncleared(tool: string, after: number): Queries<Operation[]> {
  const old = (yield* readFormat()) === 1 ? "" : "format = 1 AND";
  return yield* selectOperations(tool, `${old} serial > $2 ORDER BY serial LIMIT 1000`, after);
}

/**
 * Rewrites the pages of a tool's operations of format 1. The operations are marked as cleared only at the end, so the
 * next run starts over if this one dies.
 */
export async function clearOldSecrets(
  driver: Driver,
  tool: string,
  holder: string,
  clearerFor: Clearer,
): Promise<void> {
  let last = 0;
  let hadSecrets = false;
  for (;;) {
    const operations = (await driver.read(() => uncleared(tool, last))) ?? [];
    if (operations.length === 0) break;
    await driver.hold(holder);
    for (const operation of operations) {
      last = operation.serial;
      const clear = await clearerFor(operation);
      if (!clear) continue;
      hadSecrets = true;
      const pages: string[] = [];
      for await (const page of readPages(driver, operation)) pages.push(page);
      await driver.write(function* () {
        for (const [number, page] of pages.entries()) {
          const cleared = clear(page);
          if (cleared === page) continue;
          yield ["UPDATE sobre_pages SET entries = $1 WHERE operation = $2 AND number = $3", cleared, last, number];
        }
      });
    }
  }
  if (last === 0) return;
  if (hadSecrets) await driver.compact();
  await driver.write(function* () {
    yield ["UPDATE sobre_operations SET format = 2 WHERE tool = $1 AND format = 1", tool];
  });
}
