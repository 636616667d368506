import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { start } from "../support/process.js";

function* entriesUnder(folder) {
  yield folder;
  if (!lstatSync(folder).isDirectory()) return;
  for (const name of readdirSync(folder, "buffer").sort(Buffer.compare)) {
    yield* entriesUnder(Buffer.concat([folder, Buffer.from("/"), name]));
  }
}

function described(path) {
  const stats = lstatSync(path);
  return `${path} ${stats.mtimeMs > 0 ? "written" : "untouched"} ${stats.isFile() ? readFileSync(path) : ""}`;
}

/** Types a line in a new copy of a fixture, and tells all that a person could see afterwards. The pace comes last. */
export async function reproduce(line, fixture, folder) {
  rmSync(folder, { recursive: true, force: true });
  const [cwd, HOME, SOBRE_STATE, TMPDIR] = ["work", "home", "state", "tmp"].map((name) => join(folder, name));
  for (const made of [HOME, SOBRE_STATE, TMPDIR]) mkdirSync(made, { recursive: true });
  cpSync(fixture, cwd, { recursive: true });
  for (const path of entriesUnder(Buffer.from(folder))) utimesSync(path, 0, 0);

  const { child, done } = start(["sh", "-c", line], {
    cwd,
    env: { HOME, SOBRE_STATE, TMPDIR, NOTES_TOKEN: undefined },
  });
  const arrivals = [];
  child.stdout.on("data", () => arrivals.push(performance.now()));
  child.stdout.setEncoding("latin1");
  const { code, stdout, stderr } = await done;
  const pace = arrivals.length > 6 && arrivals.at(-1) - arrivals[0] > 2000 ? "over time" : "all at once";
  return [`exit ${code}`, stdout, stderr, ...[...entriesUnder(Buffer.from(folder))].map(described), pace]
    .join("\n")
    .replace(/\d{4}-\d\d-\d\dT[\d:]+Z|\/tmp\.\w{10}/g, "…");
}
