// The least that a worker process can do: it runs a handler for each line, and checks nothing.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { groups } from "./commands.js";

export function runHere(name, input) {
  const [group, word] = name.split("_");
  return groups[group][word].run(input);
}

/** Gives a function like `runHere`, which sends each call to a worker. */
export function startWorker() {
  const { stdin, stdout } = spawn(process.execPath, [new URL(import.meta.url).pathname, "--bare-worker"]);
  const waiting = [];
  createInterface({ input: stdout }).on("line", (line) => waiting.shift()(JSON.parse(line)));
  return (name, input) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      stdin.write(`${JSON.stringify([name, input])}\n`);
    });
}

if (process.argv.includes("--bare-worker")) {
  createInterface({ input: process.stdin }).on("line", (line) => {
    writeSync(1, `${JSON.stringify(runHere(...JSON.parse(line)))}\n`);
  });
}
