// Shows one command in its three formats, on the folder given or on this project's own source. Then previews,
// applies and undoes a destructive shell command in a temporary folder.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "./projects.js";

const [folder = "src"] = process.argv.slice(2);
for (const flags of [[], ["--format", "json"], ["--format", "ndjson"]]) {
  const args = ["scan", folder, ...flags];
  console.log(`\n$ inventory ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, [join(root, "examples/inventory/bin.js"), ...args], {
    stdio: "inherit",
  });
  process.exitCode ||= status ?? 1;
}

const temporary = mkdtempSync(join(tmpdir(), "sobre-tour-"));
const cwd = join(temporary, "project");
cpSync(join(root, "templates/project"), cwd, { recursive: true });
const env = { ...process.env, SOBRE_STATE: join(temporary, "state"), XDG_CACHE_HOME: join(temporary, "cache") };
const sobre = (args, stdio) => spawnSync(process.execPath, [join(root, "bin/sobre.js"), ...args], { cwd, env, stdio });

function show(...args) {
  console.log(`\n$ sobre ${args.map((word) => (word.includes(" ") ? `'${word}'` : word)).join(" ")}`);
  process.exitCode ||= sobre(args, "inherit").status ?? 1;
  console.log(`\n$ ls\n${readdirSync(cwd).join("  ")}`);
}

const command = ["--", "sh", "-c", "rm -r src test; echo oops > notes.txt"];
const { error, meta } = JSON.parse(sobre(["exec", "--dry-run", "--json", ...command], "pipe").stdout);
if (error?.code === "SANDBOX_UNAVAILABLE") console.log(`\nsobre exec is left out of this tour. ${error.hint}`);
else {
  show("exec", "--dry-run", ...command);
  show("exec", "--expect-plan", meta.planDigest, "--operation-id", "oops", ...command);
  show("operations", "undo", "oops");
}
rmSync(temporary, { recursive: true });
