// Format 1 kept secret outputs in its journals. Only a tool knows which fields those are, so each clears its own.
import type { ToolSettings } from "../../authoring/declaration/model.ts";
import { findCommand } from "../../authoring/declaration/tree.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { addUp, type JournalEntry, type Ledger } from "../operations/ledger.ts";
import { mapAuthored } from "../operations/pages.ts";
import type { Operation, Store } from "../operations/store.ts";
import { outputSecretsOf } from "./output-secrets.ts";

type Clear = (page: string) => string;

/** Gives what takes the secrets out of an operation's pages, unless its command has none. */
async function clearerOf(store: Store, tool: ToolSettings, operation: Operation): Promise<Clear | undefined> {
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
  // A plan's steps come after its first entry, so those that never ran have not been searched yet.
  for (const ledger of ledgers) secrets.learn(ledger, ["plan", ledger.head]);
  const clear = (entry: JournalEntry): JournalEntry => mapAuthored(entry, (value) => secrets.withhold(value));
  return (page) => JSON.stringify((JSON.parse(page) as JournalEntry[]).map(clear));
}

export async function clearOldSecrets(store: Store, tool: ToolSettings): Promise<void> {
  try {
    await store.clearOldSecrets?.((operation) => clearerOf(store, tool, operation));
  } catch (error) {
    // A state that cannot be written now can still replay a key. The next run tries again.
    if (!(error instanceof Failure && error.retryable) || store.lost.aborted) throw error;
  }
}

/** A run that may not write cannot clear the journals, so it reads them as they will be once they are cleared. */
export function withoutOldSecrets(store: Store, tool: ToolSettings): Store {
  async function* pages(operation: Operation): AsyncGenerator<string> {
    const isFormat1 = operation.header.salt === undefined;
    const clear = isFormat1 ? await clearerOf(store, tool, operation) : undefined;
    for await (const page of store.pages(operation)) yield clear ? clear(page) : page;
  }
  const get = (_: Store, member: keyof Store): unknown => {
    const value = member === "pages" ? pages : store[member];
    return typeof value === "function" ? value.bind(store) : value;
  };
  return new Proxy(store, { get });
}
