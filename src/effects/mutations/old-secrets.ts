import type { ToolSettings } from "../../authoring/declaration/model.ts";
import { findCommand } from "../../authoring/declaration/tree.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { addUp, type JournalEntry, type Ledger } from "../operations/ledger.ts";
import { mapAuthored } from "../operations/pages.ts";
import type { Store } from "../operations/store.ts";
import { outputSecretsOf } from "./output-secrets.ts";

/** Format 1 kept secret outputs. Only a tool knows which fields those are, so each clears its own, once. */
export async function clearOldSecrets(store: Store, tool: ToolSettings): Promise<void> {
  try {
    await store.clearOldSecrets?.(async (operation) => {
      const found = await findCommand(tool, operation.header.command).catch(() => undefined);
      const secrets = found && outputSecretsOf(found.command);
      if (!secrets) return undefined;
      const ledgers: Ledger[] = [];
      for await (const page of store.pages(operation)) {
        for (const entry of JSON.parse(page) as JournalEntry[]) {
          addUp(ledgers, entry, "steps");
          secrets.learn(ledgers.at(-1) as Ledger, entry);
        }
      }
      const clear = (entry: JournalEntry): JournalEntry => mapAuthored(entry, (value) => secrets.withhold(value));
      return (page) => JSON.stringify((JSON.parse(page) as JournalEntry[]).map(clear));
    });
  } catch (error) {
    // A state that cannot be written now can still replay a key. The next run tries again.
    if (!(error instanceof Failure && error.retryable) || store.lost.aborted) throw error;
  }
}
