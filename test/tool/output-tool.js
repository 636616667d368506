import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { content, list, query, tool } from "sobre";
import * as v from "valibot";

const item = v.object({ n: v.number(), name: v.string() });
const row = (n) => ({ n, name: `row ${n}` });
const listing = (run, more) => list({ summary: "List", item, run, ...more });

async function* follow(_, ctx) {
  yield row(1);
  await new Promise((resolve) => process.once("SIGUSR2", resolve) && setInterval(() => {}, 1000));
  yield row(2);
  await sleep(60_000, undefined, { signal: ctx.signal });
}

const commands = {
  follow: listing(follow),
  lines: listing(follow, { row: ({ n, name }) => `${name} is number ${n}` }),
  stuck: listing(function* () {
    yield row(1);
    for (;;);
  }),
  many: listing(function* () {
    for (let n = 0; n < 600_000; n++) yield row(n);
  }),
  large: content({
    summary: "Give 200 MB",
    mediaType: "application/octet-stream",
    *run() {
      for (let n = 0; n < 200; n++) yield Buffer.alloc(1e6, n);
    },
  }),
  files: listing((_, ctx) => [1, 2, 3].forEach(async (n) => void ((await stat(".")) && ctx.emit(row(n))))),
  timers: listing(async (_, ctx) => {
    await ctx.emit(row(1));
    for (const n of [2, 3]) setTimeout(() => ctx.emit(row(n)), n * 20);
  }),
  open: listing(() => void setInterval(() => {}, 1000)),
  late: listing((_, ctx) => {
    ctx.emit(row(1));
    ctx.defer(() => ctx.emit(row(2)));
  }),
  logo: content({ summary: "Give a picture", mediaType: "image/png", run: () => Buffer.from([137, 80, 78, 71, 255]) }),
  notes: content({ summary: "Give a text", mediaType: "text/plain", run: () => "first\nsecond\n" }),
  token: query({
    summary: "Give a token",
    output: v.object({ value: v.string() }),
    reveals: ["value"],
    run: () => ({ value: "open sesame" }),
  }),
  lint: query({
    summary: "Find problems",
    output: v.object({ problems: v.number() }),
    errors: { PROBLEMS: { exit: 3, retryable: false, report: true, textExit: 1 } },
    run(_, ctx) {
      ctx.log("Looking.");
      ctx.warn("OLD_RULE", "A rule is old.");
      throw ctx.error("PROBLEMS", "There are problems.", { data: { problems: 2 } });
    },
  }),
  with: query({
    summary: "Run a program",
    input: v.object({ command: v.array(v.string()) }),
    positional: ["command"],
    output: v.object({ exitCode: v.number() }),
    run: ({ command }, ctx) => ctx.handOver(command, { env: { GREETING: "hello" } }),
  }),
};

await tool({ name: "out", version: "1.0.0", commands }).main();
