// `sobre exec` as whole processes, beside the bare command and a mutation of one trivial step. Each run has its own state.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { here, measure, report, scratch, timeNode, timeProcess } from "../harness.js";

export const peers = [];

const isolated = () => ({ ...process.env, SOBRE_STATE: scratch(), XDG_CACHE_HOME: scratch() });
const exec = (script, cwd, env = {}) =>
  timeNode([here(import.meta, "../../bin/sobre.js"), "exec", "--yes", "--json", "--", "sh", "-c", script], {
    cwd,
    env: { ...isolated(), ...env },
  });
const trivial = () =>
  timeNode([here(import.meta, "../programs/steps/sobre.js"), "checked", "1", "--json"], { env: isolated() });

function rootOf(files) {
  const root = scratch();
  for (let folder = 0; folder < files / 100; folder++) {
    mkdirSync(join(root, `${folder}`));
    for (let file = 0; file < 100; file++) writeFileSync(join(root, `${folder}`, `${file}`), "");
  }
  return root;
}

/** A PATH with what the sandbox needs, but for strace. */
function pathWithoutStrace() {
  const folder = scratch();
  for (const name of ["bwrap", "sh", "cat", "cp", "sync"]) symlinkSync(`/usr/bin/${name}`, join(folder, name));
  return folder;
}

const making = (files) => `for n in $(seq ${files}); do echo $n > $n; done`;

export async function run() {
  const [small, large] = [rootOf(10_000), rootOf(100_000)];
  await timeProcess(["sync", "-f", large]);
  let written = 0;
  const writeOne = (root) => () => exec(`echo x > new-${written++}`, root);
  const one = await measure(
    { sobre: writeOne(small), "100,000 files": writeOne(large), "a trivial mutation": trivial },
    9,
  );
  report("exec: write one file in a root of 10,000", one, { peers: ["a trivial mutation"], target: 0.71 });

  const PATH = pathWithoutStrace();
  const copying = await measure({ sobre: () => exec(`echo x > new-${written++}`, small, { PATH }) }, 3);
  report("exec: the same without strace, on a copy of the root", copying);

  const many = await measure({
    sobre: () => exec(making(2000), scratch()),
    "the bare command": () => timeProcess(["sh", "-c", making(2000)], { cwd: scratch() }),
  });
  report("exec: make 2,000 files", { ...many, "the limit": { ms: 1000 } }, { peers: ["the limit"], target: 1 });

  const files = Number(process.env.SOBRE_BENCH_FILES ?? 20_000);
  report(
    `exec: make ${files.toLocaleString("en")} files`,
    await measure({ sobre: () => exec(making(files), scratch()) }, 1),
  );
}
