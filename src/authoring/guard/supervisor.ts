// Runs this same program again as a child, and ends the run for it if it cannot. It uses public interfaces only.
import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { EXIT, SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import { startGuardian, tellGuardian } from "../../foundations/process/guardian.ts";
import { SIGNALS } from "../../foundations/process/signals.ts";
import { signalEach } from "../../foundations/process/table.ts";
import type { Cause } from "../run/host.ts";
import { writeFully } from "./descriptors.ts";
import { PATIENCE_MS, REPEAT_MS, type Restart, SUPERVISOR_VARIABLE, type SupervisorReport } from "./supervision.ts";

const POLL_MS = 50;

/** Gives an object that always holds the latest of each thing that the child has reported. */
function follow(reports: Readable): SupervisorReport {
  const latest: SupervisorReport = {};
  let rest = "";
  reports.setEncoding("utf8").on("data", (text: string) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) Object.assign(latest, JSON.parse(line));
  });
  return latest;
}

function speakFor({ lastWords, wroteStdout, writing }: SupervisorReport, cause: Cause): void {
  // If the child died in the middle of a write, an envelope after its half line could not be parsed.
  if (!lastWords || writing) return;
  writeFully(lastWords.machine ? 1 : 2, (wroteStdout ? "" : lastWords.opening) + lastWords[cause]);
}

export function supervise({ args, stdoutFd }: Restart): Promise<never> {
  startGuardian();
  const child = spawn(process.execPath, args, {
    stdio: [0, 2, 2, stdoutFd, "pipe"],
    env: { ...process.env, [SUPERVISOR_VARIABLE]: String(process.pid) },
  });
  if (child.pid) tellGuardian([child.pid]);
  const report = follow(child.stdio[4] as Readable);
  // Deno's `child.kill` sends only the first signal.
  function send(signal: NodeJS.Signals): void {
    if (child.pid && child.exitCode === null && child.signalCode === null) signalEach([child.pid], signal);
  }

  let firstSignalAt: number | undefined;
  let stop: { cause: Cause; exitCode: number; killAt: number } | undefined;
  for (const name of SIGNALS) {
    process.on(name, () => {
      if (report.handedOver && name === "SIGINT") return;
      send(name);
      firstSignalAt ??= Date.now();
      if (report.sparesFirstSignal && Date.now() - firstSignalAt <= REPEAT_MS) return;
      stop ??= { cause: "CANCELLED", exitCode: SIGNAL_EXIT[name], killAt: Date.now() + PATIENCE_MS };
    });
  }
  process.on("SIGQUIT", () => report.handedOver || send("SIGQUIT"));

  let busyAt = 0;
  setInterval(() => {
    // A run that is blocked by a slow reader may pass its deadline, so that the reader gets the ending. A signal still
    // ends it.
    if (report.writing || report.ending) busyAt = Date.now();
    const late = report.deadline !== undefined && Date.now() > Math.max(report.deadline, busyAt) + PATIENCE_MS;
    if (late) stop ??= { cause: "TIMEOUT", exitCode: EXIT.failed, killAt: 0 };
    if (stop && Date.now() > stop.killAt) send("SIGKILL");
  }, POLL_MS);

  return new Promise(() => {
    child.on("close", () => {
      tellGuardian([]);
      try {
        if (report.exitCode === undefined) speakFor(report, stop?.cause ?? "INTERNAL");
      } finally {
        // The child's own code counts only if it has reported one: that of a killed process can be 0.
        process.exit(report.exitCode ?? stop?.exitCode ?? EXIT.failed);
      }
    });
  });
}
