// Runs every test file, or those whose path contains one of the arguments. Node.js 20's runner takes no globs.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { examples, root } from "./projects.js";

/** What `--quick` runs: the files that cover each part's main behaviour in a second or two, and need no other program. */
const QUICK = [
  ...["commands", "arguments", "results", "lists", "content", "secrets", "sources", "habits"].map(
    (name) => `tool/${name}`,
  ),
  ...["input/config", "input/paths", "input/conventions", "text/help", "text/views", "text/safety", "text/spanish"],
  ...["schema/", "codec/writer", "codec/reader", "codec/schemas", "diff/manifest.", "spec/", "project/layers"],
  ...["operations/mutation", "operations/secrets", "files/steps", "testing/", "http/logins", "http/paging"],
  ...["client/run", "client/options", "evidence/defences", "evidence/tables", "agents/bounds", "process/lines"],
];

const filters = process.argv
  .slice(2)
  .flatMap((word) => (word === "--quick" ? QUICK.map((part) => `test/${part}`) : word));
const files = [root, ...examples]
  .map((project) => join(project, "test"))
  .filter(existsSync)
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => relative(root, join(folder, file))))
  .filter((file) => file.endsWith(".test.js") && (filters.length === 0 || filters.some((part) => file.includes(part))))
  .sort();

if (files.length === 0) throw new Error(`No test file matches ${filters.join(" or ")}.`);
const flags = ["--test", "--test-reporter=spec", "--test-concurrency=2"];
process.exitCode = spawnSync(process.execPath, [...flags, ...files], { cwd: root, stdio: "inherit" }).status ?? 1;
