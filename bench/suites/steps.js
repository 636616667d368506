// Durable steps on SQLite, as whole processes with a new state folder each time.
//
// The baseline commits before and after each step with the same driver, in WAL mode with synchronous=FULL. Both sync
// a step's intent before its effect and everything before they answer. Sobre syncs once for each step that cannot be
// checked, and once for 256 that can: it writes their records after each step, and after a power cut gets back the
// unsynced ones by checking. Then: ten times the plan, and a store with 100,000 past operations beside one with one.
import { join } from "node:path";
import Database from "libsql";
import { here, measure, report, scratch, timeNodeWithMemory } from "../harness.js";

export const peers = [];

const folder = scratch();
let states = 0;
const newState = () => join(folder, `${states++}`);

function time(program, args, state = newState(), variables = {}) {
  const env = { ...process.env, ...variables, SOBRE_STATE: state };
  return timeNodeWithMemory([here(import.meta, `../programs/steps/${program}.js`), ...args], { env });
}
const sobre = (args, state, variables) => time("sobre", [...args, "--json"], state, variables);

/** Copies one real operation, with its journal, under other keys. */
async function stateWith(operations) {
  const state = newState();
  await sobre(["checked", "3", "--operation-id", "first"], state);
  const database = new Database(join(state, "operations.db"));
  database.exec(`
    WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${operations})
    INSERT INTO sobre_operations (tool, id, state, holder, header, started_at, updated_at, format)
    SELECT tool, hex(randomblob(16)), state, holder, header, started_at, updated_at, format FROM copies, sobre_operations WHERE n > 1;
    INSERT INTO sobre_pages
    SELECT serial, number, entries FROM sobre_operations, sobre_pages WHERE operation = 1 AND serial > 1`);
  database.close();
  return state;
}

export async function run() {
  const count = "10000";
  const speeds = await measure({
    checked: () => sobre(["checked", count]),
    blind: () => sobre(["blind", count]),
    baseline: () => time("baseline", [count]),
  });
  const { checked, blind, baseline } = speeds;
  report("10,000 durable steps that can be checked", { sobre: checked, baseline }, { target: 2 });
  report("10,000 durable steps that cannot be checked", { sobre: blind, baseline }, { target: 2 });

  const large = await measure({ "100,000 steps": () => sobre(["checked", "100000"]) });
  report(
    "Ten times the plan (at most 300 MB)",
    { "10,000 steps": checked, ...large },
    { ours: "100,000 steps", peers: [] },
  );

  const state = newState();
  const keyed = ["checked", "1000000", "--operation-id", "k"];
  // Without a limit, the peak mostly shows how long V8 put off collecting its garbage. The steps alone fill 230 MB.
  const heap = { NODE_OPTIONS: "--max-old-space-size=512" };
  const again = {
    run: await sobre(keyed, state, heap),
    replay: await sobre(keyed, state, heap),
    undo: await sobre(["operations", "undo", "k"], state, heap),
  };
  report("A million steps in a heap of 512 MB (replay and undo need no more than the run)", again, {
    ours: "run",
    peers: [],
  });

  const [few, many] = [await stateWith(1), await stateWith(100_000)];
  const calls = {
    "A new operation": ["checked", "3"],
    "A replay": ["checked", "3", "--operation-id", "first"],
    "operations list": ["operations", "list"],
  };
  for (const [work, args] of Object.entries(calls)) {
    const results = await measure({ "100,000": () => sobre(args, many), one: () => sobre(args, few) }, 9);
    report(`${work}, by past operations`, results, { ours: "100,000" });
  }
  const prune = ["operations", "prune", "--yes"];
  const pruned = { "10,000": await sobre(prune, await stateWith(10_000)), "100,000": await sobre(prune, many) };
  report("Pruning, by past operations", pruned, { ours: "100,000", peers: [] });
}
