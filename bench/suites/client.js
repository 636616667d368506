// Streams: a fresh process reads one million items from a child, validates each against the same zod schema and adds
// up one field. The child is `cat` on a prepared file, so that the reader is what is measured; times are given for
// the whole process, and from just before the reader is imported. execa is tried both with its line iterator and with
// readline on its raw stream, and readline both with `for await` and with its faster `line` event.
// Calls: the time for each of 200 calls in one process to a shell tool, and the time of a process that makes just one.
import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { here, measure, report, scratch, timeNode, timeNodeWithMemory } from "../harness.js";

export const peers = ["execa", "zod"];

const ITEMS = 1_000_000;
const ROUNDS = 5;
const FOLDERS = ["facturas", "fotos/2026/cumpleaños", "src/components", "backups"];
const EXTENSIONS = [".pdf", ".jpg", ".ts", ".tar.gz", ".docx"];
const program = (name) => here(import.meta, `../programs/client/${name}.js`);

const envelope = (data) => ({ schemaVersion: "1", operation: "demo.list", ok: true, data, error: null, warnings: [] });

/** As Python's `json.dumps` writes by default: a space after each separator, and only ASCII. */
const pythonStyle = (value) =>
  JSON.stringify(value)
    .replace(/":|,(?=")/g, "$& ")
    .replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

function writeEvents(file, spell) {
  const descriptor = openSync(file, "w");
  let lines = [spell({ type: "started", schemaVersion: "1", operation: "demo.list" })];
  let total = 0;
  for (let index = 0; index < ITEMS; index++) {
    const extension = EXTENSIONS[index % EXTENSIONS.length];
    const path = `${FOLDERS[index % FOLDERS.length]}/file-${index}${extension}`;
    const bytes = (index * 7919) % 5_000_000;
    total += bytes;
    if (lines.push(spell({ type: "item", data: { path, bytes, extension } })) < 10_000) continue;
    writeSync(descriptor, `${lines.join("\n")}\n`);
    lines = [];
  }
  lines.push(spell({ type: "completed", completed: ITEMS, failed: 0, result: envelope({}) }));
  writeSync(descriptor, `${lines.join("\n")}\n`);
  closeSync(descriptor);
  return total;
}

async function streams(folder, work, spell) {
  const file = join(folder, "events.ndjson");
  const total = writeEvents(file, spell);
  const readingTimes = {};
  const reading = (reader, keep) => async () => {
    const result = await timeNodeWithMemory([program("stream"), reader, file, keep ?? ""]);
    const answer = JSON.parse(result.tail);
    if (answer.total !== total) throw new Error(`${reader} added up to ${answer.total}, not ${total}.`);
    if (!keep) readingTimes[reader] = [...(readingTimes[reader] ?? []), answer.readingMs];
    return result;
  };
  const rivals = ["execa", "execa with readline", "readline", "readline events"];
  const contenders = Object.fromEntries(["sobre", ...rivals].map((reader) => [reader, reading(reader)]));
  contenders["sobre, keeping every 500th"] = reading("sobre", "keep");
  report(`${work}: the whole process`, await measure(contenders, ROUNDS), { peers: rivals, target: 2.5 });
  const medians = Object.entries(readingTimes).map(([reader, times]) => [
    reader,
    { ms: times.sort((a, b) => a - b)[ROUNDS >> 1] },
  ]);
  report(`${work}: once Node.js and zod have loaded`, Object.fromEntries(medians), { target: 2 });
}

async function calls(folder) {
  const file = join(folder, "envelope.json");
  writeFileSync(file, `${JSON.stringify(envelope({ files: 3, totalBytes: 120, extensions: [".pdf", ".txt"] }))}\n`);
  const both = (contender) => ({ sobre: () => contender("sobre"), execa: () => contender("execa") });
  const eachOfMany = async (client) => ({ ms: Number((await timeNode([program("call"), client, file, "200"])).tail) });
  report("One validated call among many", await measure(both(eachOfMany)), { target: 1 });
  const alone = (client) => timeNode([program("call"), client, file, "1"]);
  report("A process that makes one validated call", await measure(both(alone), 9), { target: 1 });
}

export async function run() {
  const folder = scratch();
  await streams(folder, "Read and validate 1 million items", JSON.stringify);
  await streams(folder, "1 million items as Python writes them", pythonStyle);
  await calls(folder);
}
