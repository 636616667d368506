// A store that an author supplies, whose errors get the codes that Sobre's own stores give.
import { Failure } from "../../foundations/contract/failure.ts";
import { stateLost } from "../operations/failures.ts";
import type { Store } from "../operations/store.ts";
import { unavailable } from "./driver.ts";

/** Gives a new view of the store for each run. It should touch nothing until the view is used. */
export type OpenStore = (toolName: string, env: Readonly<Record<string, string | undefined>>) => Store | Promise<Store>;

export interface HasStore {
  /** Where operations are kept, in place of the store that `SOBRE_STATE` names. */
  store?: OpenStore;
}

const PLACE = "the tool's own store";

export async function openSupplied(open: () => Store | Promise<Store>): Promise<Store> {
  async function guard<Result>(work: () => Result | Promise<Result>, midway = false): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw explain(error, midway);
    }
  }
  function explain(error: unknown, midway: boolean): Failure {
    if (error instanceof Failure) return error;
    const reason = error instanceof Error ? error.message : `${error}`;
    return midway ? stateLost(reason, error) : unavailable(PLACE, reason, error);
  }

  const store = await guard(open);
  const losing = new AbortController();
  store.lost.addEventListener("abort", () => losing.abort(explain(store.lost.reason, true)));
  return {
    lost: losing.signal,
    shared: store.shared,
    find: (id) => guard(() => store.find(id)),
    list: (before, limit) => guard(() => store.list(before, limit)),
    unfinished: () => guard(() => store.unfinished()),
    async *pages(operation) {
      try {
        yield* store.pages(operation);
      } catch (error) {
        throw explain(error, false);
      }
    },
    claims: (after) => guard(() => store.claims(after)),
    isAlive: (holder) => guard(() => store.isAlive(holder)),
    assertUsable: () => guard(() => store.assertUsable()),
    begin: (...given) => guard(() => store.begin(...given)),
    takeOver: (...given) => guard(() => store.takeOver(...given)),
    append: (...given) => guard(() => store.append(...given), true),
    commit: (...given) => guard(() => store.commit(...given), true),
    remove: (operations) => guard(() => store.remove(operations)),
    close: () => store.close(),
  };
}
