import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { isList } from "../../../foundations/contract/list.ts";
import { expectSame, type Facts, factsIn } from "../comparison.ts";
import { validatorOf } from "../fields.ts";
import { streams, UNKNOWN_FLAG } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { isEnding, isObject, itemsOf, outcome, pageOf, parsed, type Run } from "../run.ts";
import { envelopeProblem, eventProblem, shortEventProblem } from "../schemas.ts";
import { contractSuccessesOf } from "../target.ts";
import { workingMs } from "../timing.ts";
import { each, fail, quote, skip, some } from "../verdict.ts";

function expectFrame(run: Run): void {
  const types = run.events.map(({ type }) => type);
  const endings = run.events.filter(isEnding).length;
  if (types[0] !== "started") fail(run, "The first event is not `started`.");
  if (types.lastIndexOf("started") > 0) fail(run, "There is more than one `started`.");
  if (endings !== 1) fail(run, `The stream has ${endings} \`completed\` or \`failed\` events.`);
  if (!isEnding(run.events.at(-1))) fail(run, "An event follows the final one.");
}

const spreadMs = ({ times }: Run): number => (times.lastOutput ?? 0) - (times.firstOutput ?? 0);

export const eventRules: Rule[] = [
  {
    id: "event-shape",
    level: "streaming",
    summary: "Every line of ndjson is one valid event",
    fix: "Write one object to a line, and validate it against spec/event.schema.json.",
    async command(subject) {
      const problemOf = subject.command ? eventProblem : shortEventProblem;
      for (const run of await streams(subject)) {
        const stray = some(run.lines, "It wrote no line.").find((line) => !isObject(parsed(line)));
        if (stray !== undefined) fail(run, `A line is not a JSON object: ${quote(stray)}`);
        for (const [index, event] of run.events.entries()) {
          // Items can be many, and have nothing to check but their `data`.
          if (event.type === "item" && "data" in event) continue;
          const problem =
            problemOf(event) ?? (isEnding(event) && "result" in event ? envelopeProblem(event.result) : undefined);
          if (problem) fail(run, `On line ${index + 1}, ${problem.message}.`);
        }
      }
    },
  },
  {
    id: "event-order",
    level: "streaming",
    summary: "A stream begins with `started` and ends with exactly one `completed` or `failed`",
    fix: "Write `started` first, and write the final event from the one place where every run ends.",
    async command(subject) {
      (await streams(subject)).forEach(expectFrame);
    },
  },
  {
    id: "event-ending",
    level: "streaming",
    summary: "The final event agrees with the exit code",
    fix: "End with `completed` for exit 0 or 5, and with `failed` for any other.",
    async command(subject) {
      const runs = (await streams(subject)).filter((run) => run.events.some(isEnding));
      for (const run of some(runs, "No stream had a final event.")) {
        const { type, failed } = run.events.findLast(isEnding) ?? {};
        const expected = run.exitCode === 0 || run.exitCode === EXIT.partial ? "completed" : "failed";
        if (type !== expected) {
          fail(run, `It ${outcome(run)} after \`${type}\`${failed ? ` with ${failed} failed` : ""}.`);
        }
      }
    },
  },
  {
    id: "event-counts",
    level: "streaming",
    summary: "The last line of a list counts the items that were sent",
    fix: "Set `completed` in the last line to the number of `item` events.",
    async command(subject) {
      if (!isList(subject.manifest)) skip("It is not a list command.");
      const runs = (await streams(subject)).filter((run) => run.events.at(-1)?.type === "completed");
      for (const run of some(runs, "No stream was completed.")) {
        const said = run.events.at(-1)?.completed;
        const sent = itemsOf(run).length;
        if (said !== sent) fail(run, `It sent ${sent} items, and \`completed\` is ${said}.`);
      }
    },
  },
  {
    id: "event-usage-error",
    level: "streaming",
    summary: "A usage error in ndjson is a stream too",
    fix: "Read --format before anything else is parsed, and report usage errors as `started` then `failed`.",
    async tool(target) {
      const [example] = await contractSuccessesOf(target);
      const run = await example.run({ mode: "ndjson", flags: [UNKNOWN_FLAG] });
      if (run.exitCode === 0) skip("It accepted an unknown flag.");
      expectFrame(run);
    },
  },
  {
    id: "same-data-in-streams",
    level: "streaming",
    summary: "ndjson ends with the same outcome and data as json",
    fix: "Run a command one way, and let the formats differ only in how they write its outcome.",
    async command(subject) {
      await streams(subject);
      await each(await subject.finished(), async (example) => {
        const [json, stream] = await Promise.all([example.plain(), example.plain("ndjson")]);
        if (!json.envelope || !stream.envelope) skip("One of the formats gave no envelope.");
        // With no manifest, only the answer can show that it is a list.
        const paged = subject.command ? isList(subject.command) : pageOf(json) !== undefined;
        // In a stream, a list's items and a command's content have gone out before the end.
        const isSent = (path: string): boolean =>
          paged || (!!subject.command?.content && /^(?:text|base64)$/.test(path));
        const factsOf = (run: Run): Facts =>
          new Map([...factsIn(run.envelope?.data)].filter(([path]) => !isSent(path)));
        await expectSame(example, { mode: "ndjson" }, "In ndjson", { made: stream, factsOf });
      });
    },
  },
  {
    id: "item-schema",
    level: "streaming",
    summary: "Every item matches the command's item schema",
    fix: "Declare an `item` schema, and validate each record against it before writing it.",
    async command(subject) {
      const { item, content } = subject.manifest;
      if (content && !item) skip("Its items are its content.");
      const runs = some(
        (await streams(subject)).filter((run) => itemsOf(run).length > 0),
        "It streamed no item.",
      );
      const problemOf = validatorOf(item ?? fail(runs[0], "It streams items, and the manifest has no item schema."));
      for (const run of runs) {
        for (const [index, data] of itemsOf(run).entries()) {
          const problem = problemOf(data ?? null);
          if (problem) fail(run, `In item ${index + 1}, ${problem.message}.`);
        }
      }
    },
  },
  {
    id: "progress-rises",
    level: "streaming",
    summary: "Progress never goes back",
    fix: "Count `completed` over the whole run, not over each phase.",
    async command(subject) {
      await each(await streams(subject), (run) => {
        const counts = run.events.filter(({ type }) => type === "progress").map(({ completed }) => Number(completed));
        if (counts.length < 2) skip("It reported progress less than twice.");
        const fall = counts.findIndex((count, index) => count < (counts[index - 1] ?? count));
        if (fall > 0) fail(run, `Progress went from ${counts[fall - 1]} to ${counts[fall]}.`);
      });
    },
  },
  {
    id: "events-live",
    level: "streaming",
    summary: "Events arrive while the command works, not all at its end",
    fix: "Flush stdout after each event, or at least every 100 ms.",
    async command(subject) {
      await streams(subject);
      await each(await subject.successes(), async (example) => {
        // Twice, because a stall of the machine looks the same once.
        let run = await example.plain("ndjson");
        for (const last of [false, true]) {
          if (spreadMs(run) >= 100) return;
          if (run.events.length < 4 || (await workingMs(example, run)) < 1000) skip("It ends too soon to tell.");
          if (!last) run = await example.run({ mode: "ndjson" });
        }
        fail(run, "It worked for over a second, and all its events arrived together at the end.");
      });
    },
  },
];
