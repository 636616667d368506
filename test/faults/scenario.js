import assert from "node:assert/strict";
import { join } from "node:path";
import { play } from "../../bench/programs/faults/play.js";
import { assertEnvelope, assertStream } from "../support/contract.js";
import { root } from "../support/process.js";

export const program = join(root, "bench/programs/faults/sobre.js");

/** Plays one scenario against the program that `command` starts, and holds the outcome to the contract. */
export async function hold(command, scenario, channel, format) {
  const formatFlag = scenario.args.includes("--format") ? [] : ["--format", format];
  const deadline = scenario.deadline ? ["--timeout", "300ms"] : [];
  const argv = [...command, scenario.command ?? "go", ...formatFlag, ...scenario.args, ...deadline];
  const { exit, stdout, stderr, hung } = await play(argv, scenario, { channel });

  assert.equal(hung, false);
  const streamed = format === "ndjson" && formatFlag.length > 0;
  const envelope = streamed ? assertStream(stdout, exit).at(-1).result : assertEnvelope(stdout, exit);
  assert.deepEqual([exit, envelope.error?.code], [scenario.exit, scenario.code], stdout.slice(0, 500));
  assert.ok(scenario.holds?.({ stdout, stderr, value: envelope.data?.value }) ?? true, (stdout + stderr).slice(0, 500));
  if (scenario.strays) assert.match(stderr, /^stray/m);
  for (const word of scenario.mentions ?? [])
    assert.ok(`${envelope.error.message} ${envelope.error.hint}`.includes(word), stdout);
  assert.doesNotMatch(stderr, /^\s+at |debugger/m);
}
