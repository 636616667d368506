import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { EXIT, SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import type { Cause, LastWords } from "../run/host.ts";
import { writeFully } from "./descriptors.ts";
import { SIGNALS } from "./watchdog.ts";

/** What a supervised run tells its supervisor, a line of JSON at a time. */
export interface Report {
  lastWords?: LastWords;
  wroteStdout?: boolean;
  cause?: Cause;
  exitCode?: number;
}

/**
 * Runs this same program again as a child whose descriptor 1 is stderr and whose descriptor 3 is stdout, and writes the
 * ending if the child dies without one.
 */
export function supervise(variable: string): Promise<never> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    stdio: [0, 2, 2, 1, "pipe"],
    env: { ...process.env, [variable]: String(process.pid) },
  });
  let signalExit: number | undefined;
  for (const name of SIGNALS) {
    process.on(name, () => {
      signalExit ??= SIGNAL_EXIT[name];
      child.kill(name);
    });
  }
  let reports = "";
  (child.stdio[4] as Readable).setEncoding("utf8").on("data", (text) => {
    reports += text;
  });
  return new Promise(() => {
    child.on("close", () => {
      const report: Report = Object.assign(
        {},
        ...reports
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line)),
      );
      const { lastWords, exitCode } = report;
      process.exitCode = exitCode ?? signalExit ?? EXIT.failed;
      try {
        if (exitCode !== undefined || !lastWords) return;
        const ending = lastWords[signalExit ? "CANCELLED" : (report.cause ?? "INTERNAL")];
        writeFully(lastWords.machine ? 1 : 2, (report.wroteStdout ? "" : lastWords.opening) + ending);
      } finally {
        process.exit();
      }
    });
  });
}
