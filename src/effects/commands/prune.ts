import * as v from "valibot";
import type { Command } from "../../authoring/declaration/model.ts";
import { described } from "../../foundations/codec/described.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { parseDuration } from "../../foundations/contract/quantities.ts";
import { removeTree } from "../../foundations/disk/trees.ts";
import { type DeclareMutation, mutation } from "../mutations/mutation.ts";
import { type RunState, withState } from "../mutations/state.ts";
import { inProgress } from "../operations/failures.ts";
import { inParts } from "../operations/plan.ts";
import type { Operation } from "../operations/store.ts";
import { vaultOf } from "../stores/open.ts";
import { count, everyOperation, type HasRun, isHousekeeping, LOOKUP_ERRORS, lookUp, withRun } from "./common.ts";

interface Doomed extends Pick<Operation, "serial" | "holder" | "id"> {
  uid: string;
  listed: boolean;
  unfinished?: boolean;
}

const hasEnded = ({ state }: Operation): boolean => ["completed", "failed", "undone"].includes(state);

function doom(operation: Operation): Doomed {
  const { serial, holder, id, header } = operation;
  return {
    serial,
    holder,
    id,
    uid: header.uid,
    listed: !isHousekeeping(operation),
    ...(!hasEnded(operation) && { unfinished: true }),
  };
}

interface Choice {
  ids: readonly string[];
  until: number;
  allUsers: boolean;
}

const NOT_YOURS = { exit: 3, retryable: false, summary: "The operation is another user's" } as const;

/** Gives the operations to forget, and how many were spared only because they are not this user's. */
async function choose({ store, owner }: RunState, { ids, until, allUsers }: Choice): Promise<[Doomed[], number]> {
  const chosen: Doomed[] = [];
  for (const id of new Set(ids)) {
    const operation = await lookUp(store, id);
    if (!allUsers && (operation.header.owner ?? owner) !== owner) {
      throw new Failure("NOT_YOURS", NOT_YOURS, "Operation {id} belongs to another user or machine.", {
        values: { id },
        hint: "Pass --all-users to prune it all the same.",
      });
    }
    if (await store.isAlive(operation.holder)) throw inProgress(id);
    if (operation.updatedAt <= until) chosen.push(doom(operation));
  }
  if (ids.length > 0) return [chosen, 0];
  let spared = 0;
  for await (const operation of everyOperation(store)) {
    if (!hasEnded(operation) || operation.updatedAt > until) continue;
    // Format 1 recorded no owner, so on a shared store such an operation could be anyone's.
    const isOwn = operation.header.owner === undefined ? !store.shared : operation.header.owner === owner;
    if (isOwn || allUsers) chosen.push(doom(operation));
    else if (!isHousekeeping(operation)) spared++;
  }
  return [chosen, spared];
}

export const pruneOperations: Command = withRun(
  (mutation as DeclareMutation<HasRun>)({
    summary: "Forget operations that have ended, with their keys and all that undo needs",
    effect: "destructive",
    input: v.object({
      ids: v.optional(described(v.array(v.string()), "Only these, even if they are unfinished"), []),
      olderThan: v.optional(described(v.string(), "Only those last changed this long ago, such as 30d")),
      allUsers: v.optional(
        described(v.boolean(), "Also those of other users and machines, who can then not undo them"),
      ),
    }),
    positional: ["ids"],
    output: v.object({ pruned: count, ids: v.array(v.string()) }),
    errors: { ...LOOKUP_ERRORS, NOT_YOURS },
    examples: [{ args: ["--older-than", "30d"] }],
    paths: [],
    repeatable: true,
    async plan({ ids, olderThan, allUsers = false }, ctx) {
      const age = olderThan === undefined ? Number.NEGATIVE_INFINITY : parseDuration(olderThan);
      if (age === undefined) throw ctx.error("INVALID_ARGUMENTS", "--older-than must be a time such as 30d or 12h.");
      const choice = { ids, until: Date.now() - age, allUsers };
      const [chosen, count] = await withState(ctx.run, (state) => choose(state, choice));
      if (count > 0) {
        const message = "The operations of other users and machines ({count}) are kept. --all-users prunes them too.";
        ctx.warn("OTHERS_KEPT", ctx.t(message, { count }));
      }
      for (const { id } of chosen.filter(({ unfinished }) => unfinished)) {
        const message =
          "Operation {id} is unfinished, and may hold the only copies of what it has replaced or deleted. To keep them, resume or undo it first.";
        ctx.warn("UNFINISHED", ctx.t(message, { id }));
      }
      return [...inParts(chosen)].map((operations) => ({ operations }));
    },
    apply: ({ operations }: { operations: Doomed[] }, ctx) =>
      withState(ctx.run, async ({ store, folder }) => {
        const removed = new Set(await store.remove(operations));
        for (const { serial, uid } of operations) {
          if (removed.has(serial)) removeTree(vaultOf(folder, uid));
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
