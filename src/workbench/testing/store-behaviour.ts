// What every store must do. Sobre's own stores pass the same tests.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type { Bid, Operation, OperationHeader, Store } from "../../effects/operations/store.ts";

/** Opens one more view of the same store, as a new run of the named tool would. */
export type OpenView = (toolName: string) => Store | Promise<Store>;
type Open = (toolName?: string) => Promise<Store>;

const NEWEST = Number.MAX_SAFE_INTEGER;
const NO_LOCKS: Bid = { locks: { changes: [], reads: [] }, after: NEWEST, clashes: () => false, dead: [] };

const header = (): OperationHeader => ({
  uid: randomUUID(),
  command: ["make"],
  input: { name: "ñ😀\u0000'" },
  identity: "same",
  folder: "/work",
  resources: [],
});

const bidFor = (name: string, after: number, dead: string[] = []): Bid => ({
  locks: { changes: [name], reads: [] },
  after,
  clashes: ({ locks }) => locks.changes.includes(name),
  dead,
});

async function begin(store: Store, id: string | undefined, bid = NO_LOCKS): Promise<Operation> {
  const operation = await store.begin(id, header(), bid, ["plan"]);
  assert.ok(operation, "begin must succeed");
  return operation;
}

async function pagesOf(store: Store, id: string): Promise<string[]> {
  const pages: string[] = [];
  for await (const page of store.pages((await store.find(id)) as Operation)) pages.push(page);
  return pages;
}

/** A server may take a moment to notice that a run has gone. */
async function leave(store: Store, { holder }: Operation, witness: Store): Promise<void> {
  await store.close();
  for (let tries = 0; await witness.isAlive(holder); tries++) {
    assert.ok(tries < 1000, "a holder that has closed its store must not be alive");
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

const CASES: Record<string, (open: Open) => Promise<void>> = {
  async "an empty store has nothing, and is usable"(open) {
    const store = await open();
    await store.assertUsable();
    const found = [await store.find("k"), await store.list(NEWEST, 10), await store.unfinished()];
    assert.deepEqual([...found, await store.claims(0)], [undefined, [], [], { latest: 0, claims: [] }]);
  },

  async "another run sees an operation, its header and its pages in order"(open) {
    const store = await open();
    const other = await open();
    const given = header();
    const id = "'; --/../ñ😀$1".padEnd(255, "é");
    await store.begin(id, given, NO_LOCKS, ["a", "b"].values());
    await store.append('["c\\n"]', false);
    await store.append("d", true);
    assert.deepEqual([(await other.find(id))?.header, (await other.find(id))?.state], [given, "running"]);
    assert.deepEqual(await pagesOf(other, id), ["a", "b", '["c\\n"]', "d"]);
    await store.commit(["e"], "completed", true);
    assert.deepEqual([(await other.find(id))?.state, (await pagesOf(other, id)).at(-1)], ["completed", "e"]);
  },

  async "a long journal comes back whole"(open) {
    const store = await open();
    const pages = Array.from({ length: 700 }, (_, index) => `${index}`.padEnd(900, "."));
    await begin(store, "k");
    for (const page of pages) await store.append(page, false);
    assert.deepEqual(await pagesOf(await open(), "k"), ["plan", ...pages]);
  },

  async "of the runs that race for a key, one gets it"(open) {
    const racers = await Promise.all([1, 2, 3, 4].map(() => open()));
    const begun = await Promise.all(racers.map((store) => store.begin("k", header(), NO_LOCKS, ["plan"])));
    assert.equal(begun.filter(Boolean).length, 1);
    assert.deepEqual(await pagesOf(await open(), "k"), ["plan"]);
  },

  async "each tool has its own keys, and assigned ones are never used twice"(open) {
    await begin(await open(), "op-2");
    assert.equal((await begin(await open("other"), undefined)).id, "op-1");
    const first = await begin(await open(), undefined);
    const second = await begin(await open(), undefined);
    await (await open()).remove([second]);
    const third = await begin(await open(), undefined);
    assert.deepEqual([first.id, second.id, third.id, third.serial > second.serial], ["op-1", "op-3", "op-4", true]);
  },

  async "operations are listed newest first, and unfinished ones oldest first"(open) {
    for (const state of ["retryable", "completed", "running"] as const) {
      const store = await open();
      await begin(store, state);
      await store.commit([], state, state !== "running");
    }
    const store = await open();
    const newest = await store.list(NEWEST, 2);
    const lists = [newest, await store.list((newest[1] as Operation).serial, 2), await store.unfinished()];
    const ids = lists.map((operations) => operations.map(({ id }) => id));
    assert.deepEqual(ids, [["running", "completed"], ["retryable"], ["retryable", "running"]]);
  },

  async "one run takes over from a holder that has gone, and loses none of its pages"(open) {
    const first = await open();
    const second = await open();
    const third = await open();
    const operation = await begin(first, "k");
    await first.append("unfinished", false);
    assert.equal(await second.isAlive(operation.holder), true);
    await leave(first, operation, second);
    assert.equal(await second.takeOver(operation, "undoing", NO_LOCKS, ["undo"]), true);
    assert.equal(await third.takeOver(operation, "running", NO_LOCKS, ["late"]), false);
    await second.append("more", false);
    const now = (await third.find("k")) as Operation;
    assert.deepEqual([now.state, await third.isAlive(now.holder)], ["undoing", true]);
    assert.deepEqual(await pagesOf(third, "k"), ["plan", "unfinished", "undo", "more"]);
  },

  async "a bid fails on a newer claim of any tool that clashes, even one that has ended"(open) {
    const first = await open("other");
    const second = await open();
    await begin(first, "a", bidFor("db", 0));
    await first.commit([], "completed", true);
    assert.equal(await second.begin("b", header(), bidFor("db", 0), ["plan"]), undefined);
    assert.deepEqual([await second.find("b"), (await second.claims(0)).claims.length], [undefined, 1]);
    await begin(second, "b", bidFor("db", (await second.claims(NEWEST)).latest));
    await begin(await open(), "c", bidFor("elsewhere", 0));
  },

  async "a claim is open until its run's last commit, or until its holder is found dead"(open) {
    const first = await open();
    const second = await open();
    const witness = await open();
    const holders = async (): Promise<string[]> => (await witness.claims(NEWEST)).claims.map(({ holder }) => holder);
    const dead = await begin(first, "a", bidFor("a", 0));
    await first.commit([], "undoing", false);
    await leave(first, dead, witness);
    assert.deepEqual(await holders(), [dead.holder]);
    const alive = await begin(second, "b", bidFor("b", 1, [dead.holder]));
    assert.deepEqual(await holders(), [alive.holder]);
    await second.commit([], "completed", true);
    assert.deepEqual(await holders(), []);
  },

  async "removing frees a key, can be repeated, and spares what has changed hands"(open) {
    const first = await open();
    const store = await open();
    const taken = await begin(first, "taken");
    const idle = await begin(await open(), "idle");
    await leave(first, taken, store);
    await (await open()).takeOver(taken, "running", NO_LOCKS, []);
    for (let times = 0; times < 2; times++) assert.deepEqual(await store.remove([taken, idle]), [idle.serial]);
    await begin(await open(), "idle");
    assert.deepEqual([await pagesOf(store, "idle"), await pagesOf(store, "taken")], [["plan"], ["plan"]]);
  },
};

/**
 * The tests that a store must pass, by name, for any test runner. Each calls `create` once, for an empty store, and
 * throws if the store misbehaves.
 */
export function storeBehaviour(create: () => OpenView | Promise<OpenView>): Record<string, () => Promise<void>> {
  const testOf = (body: (open: Open) => Promise<void>) => async (): Promise<void> => {
    const openView = await create();
    const views: Store[] = [];
    try {
      await body(async (toolName = "tool") => {
        const view = await openView(toolName);
        views.push(view);
        return view;
      });
    } finally {
      for (const view of views) await view.close();
    }
  };
  return Object.fromEntries(Object.entries(CASES).map(([name, body]) => [name, testOf(body)]));
}
