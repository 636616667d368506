import { spawnSync } from "node:child_process";
import { describe, test } from "node:test";
import { CHANNELS } from "../../bench/programs/faults/play.js";
import { scenarios } from "../../bench/programs/faults/scenarios.js";
import { needs } from "../support/process.js";
import { hold, program } from "./scenario.js";

const command = [process.execPath, program];
const noTerminal = needs(
  spawnSync("python3", ["-c", "import tty"]).status === 0,
  "install python3, which makes the terminal",
);

for (const [kind, cases] of Object.entries(scenarios)) {
  describe(kind, { concurrency: 2 }, () => {
    for (const [name, scenario] of Object.entries(cases)) {
      for (const channel of CHANNELS) {
        test(`${name}, to a ${channel}`, { skip: channel === "terminal" && noTerminal }, () =>
          hold(command, scenario, channel, "json"),
        );
      }
      test(`${name}, as a stream`, () => hold(command, scenario, "socket", "ndjson"));
    }
  });
}
