import { rmSync } from "node:fs";
import * as v from "valibot";
import type { Command } from "../../authoring/declaration/model.ts";
import { described } from "../../foundations/codec/described.ts";
import { parseDuration } from "../../foundations/contract/quantities.ts";
import { type DeclareMutation, mutation } from "../mutations/mutation.ts";
import { withState } from "../mutations/state.ts";
import { inProgress } from "../operations/failures.ts";
import { inParts } from "../operations/plan.ts";
import type { Operation, Store } from "../operations/store.ts";
import { vaultOf } from "../stores/open.ts";
import { count, everyOperation, type HasRun, isHousekeeping, LOOKUP_ERRORS, lookUp, withRun } from "./common.ts";

interface Doomed extends Pick<Operation, "serial" | "holder" | "id"> {
  uid: string;
  listed: boolean;
}

function doom(operation: Operation): Doomed {
  const { serial, holder, id, header } = operation;
  return { serial, holder, id, uid: header.uid, listed: !isHousekeeping(operation) };
}

async function choose(store: Store, ids: readonly string[], until: number): Promise<Doomed[]> {
  const chosen: Doomed[] = [];
  for (const id of new Set(ids)) {
    const operation = await lookUp(store, id);
    if (await store.isAlive(operation.holder)) throw inProgress(id);
    if (operation.updatedAt <= until) chosen.push(doom(operation));
  }
  if (ids.length > 0) return chosen;
  for await (const operation of everyOperation(store)) {
    const ended = ["completed", "failed", "undone"].includes(operation.state);
    if (ended && operation.updatedAt <= until) chosen.push(doom(operation));
  }
  return chosen;
}

export const pruneOperations: Command = withRun(
  (mutation as DeclareMutation<HasRun>)({
    summary: "Forget operations that have ended, with their keys and all that undo needs",
    effect: "destructive",
    input: v.object({
      ids: v.optional(described(v.array(v.string()), "Only these, even if they are unfinished"), []),
      olderThan: v.optional(described(v.string(), "Only those last changed this long ago, such as 30d")),
    }),
    positional: ["ids"],
    output: v.object({ pruned: count, ids: v.array(v.string()) }),
    errors: LOOKUP_ERRORS,
    examples: [{ args: ["--older-than", "30d"] }],
    paths: [],
    repeatable: true,
    async plan({ ids, olderThan }, ctx) {
      const age = olderThan === undefined ? Number.NEGATIVE_INFINITY : parseDuration(olderThan);
      if (age === undefined) throw ctx.error("INVALID_ARGUMENTS", "--older-than must be a time such as 30d or 12h.");
      const chosen = await withState(ctx.run, ({ store }) => choose(store, ids, Date.now() - age));
      return inParts(chosen).map((operations) => ({ operations }));
    },
    apply: ({ operations }: { operations: Doomed[] }, ctx) =>
      withState(ctx.run, async ({ store, folder }) => {
        const removed = new Set(await store.remove(operations));
        for (const { serial, uid } of operations) {
          if (removed.has(serial)) rmSync(vaultOf(folder, uid), { recursive: true, force: true });
        }
        return { spared: operations.flatMap(({ serial }) => (removed.has(serial) ? [] : [serial])) };
      }),
    result({ done }) {
      const ids = done.flatMap(({ step, outcome }) =>
        step.operations.filter(({ serial, listed }) => listed && !outcome?.spared.includes(serial)).map(({ id }) => id),
      );
      return { pruned: ids.length, ids };
    },
  }),
);
