// What a supervisor and the process that it runs agree on.
import type { LastWords } from "../run/host.ts";
import { GRACE_MS } from "../run/lifetime.ts";

/** Holds the supervisor's process id, so that no process further down takes it for its own. */
export const SUPERVISOR_VARIABLE = "SOBRE_SUPERVISOR";

/** The supervised process's descriptors. Its descriptor 1 is stderr. */
export interface Lines {
  stdoutFd: number;
  reportFd: number;
}

export const LINES: Lines = { stdoutFd: 3, reportFd: 4 };

/** What the supervisor starts: this runtime with `args`, and with `stdoutFd` as its stdout. */
export interface Restart {
  args: string[];
  stdoutFd: number;
}

/** How long a run may go on after a signal or its deadline, before it is killed. */
export const PATIENCE_MS: number = GRACE_MS + 250;

/** One Ctrl-C reaches a tool twice when its parent, such as npm or a supervisor, passes it on as well. */
export const REPEAT_MS = 50;

/** Where a run stands, for whoever may have to end it from outside. Each is 1 or 0. */
export type Stance = "writing" | "wroteStdout" | "ending" | "sparesFirstSignal" | "handedOver";

/** What a supervised run tells its supervisor, a line of JSON at a time. */
export interface SupervisorReport extends Partial<Record<Stance, number>> {
  lastWords?: LastWords;
  deadline?: number | undefined;
  exitCode?: number;
}

export const isSupervised = (): boolean =>
  SUPERVISOR_VARIABLE in process.env && process.env[SUPERVISOR_VARIABLE] === String(process.ppid);
