// Every shipped adapter under `sobre check --effects`. It starts thousands of programs, so by default it applies only
// the rules below. SOBRE_WRAP_RULES=all applies every one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { NPM_SET_UP, registry } from "./registry.js";
import { GIT_SET_UP, needsProgram, wrapped } from "./support.js";

const READS = ["example-accepted", "data-schema"];
const EFFECTS = [...READS, "dry-run-changes-nothing", "effect-matches-plan", "plan-digest"];

// Lists need two items, or the rules about pages have nothing to try.
const FIXTURES = {
  git: `${GIT_SET_UP}; echo one > README.md; git add .; git commit -qm one; git branch first
    echo one > notes.txt; git add .; git commit -qm two; echo two | tee -a README.md notes.txt`,
  rg: "echo TODO | tee notes.txt more.txt",
  rsync: "mkdir photos; echo one > photos/a; echo two > photos/b",
  npm: `${NPM_SET_UP}; mkdir pad; echo '{"name":"left-pad","version":"1.0.0"}' > pad/package.json
    mkdir trim; echo '{"name":"right-trim","version":"1.0.0"}' > trim/package.json
    npm install --offline --no-audit --no-update-notifier --install-links ./pad ./trim; rm package-lock.json`,
  tofu: `echo 'resource "terraform_data" "a" {}' > main.tf; tofu plan -out=tofu.plan`,
};

for (const [name, setUp] of Object.entries(FIXTURES)) {
  test(`${name} passes sobre check --effects`, { skip: needsProgram(name) }, async (t) => {
    const expected = name === "rg" ? READS : EFFECTS;
    const rules = process.env.SOBRE_WRAP_RULES === "all" ? [] : ["--rule", expected.join(",")];
    const env = name === "npm" ? [`--env=npm_config_registry=${(await registry(t)).url}`] : [];
    // A commit's name would otherwise depend on the time.
    if (name === "git") env.push(...["AUTHOR", "COMMITTER"].map((who) => `--env=GIT_${who}_DATE=2020-01-02T03:04:05Z`));
    const passed = await wrapped(t, name, setUp).check([...rules, ...env]);
    assert.deepEqual(
      expected.filter((rule) => !passed.includes(rule)),
      [],
    );
  });
}
