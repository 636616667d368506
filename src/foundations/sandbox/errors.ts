import { existsSync, readFileSync } from "node:fs";
import { Failure, type FailureOptions } from "../contract/failure.ts";

/** Spread these into the `errors` of a command that uses the sandbox. */
export const SANDBOX_ERRORS = {
  SANDBOX_UNAVAILABLE: { exit: 3, retryable: false, summary: "This system cannot confine a command" },
  STAGE_TOO_LARGE: { exit: 4, retryable: false, summary: "The command wrote more than may be staged" },
  STAGE_FAILED: { exit: 4, retryable: true, summary: "The command's writes could not be staged" },
} as const;

export type SandboxErrorCode = keyof typeof SANDBOX_ERRORS;

export function sandboxError(code: SandboxErrorCode, message: string, options: FailureOptions): Failure {
  return new Failure(code, SANDBOX_ERRORS[code], message, options);
}

const isOn = (setting: string): boolean => existsSync(setting) && readFileSync(setting, "utf8").trim() === "1";

function remedy(reason: string): string {
  if (process.platform === "win32") return "Run it in WSL 2, with the bubblewrap package installed.";
  if (process.platform !== "linux") return "Run it in a Linux virtual machine, with the bubblewrap package installed.";
  if (/not found/.test(reason)) return 'Install bubblewrap, for example with "apt install bubblewrap strace".';
  if (isOn("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")) {
    return 'AppArmor restricts user namespaces here. Load a profile for bwrap, such as "bwrap-userns-restrict" from the apparmor-profiles package.';
  }
  if (existsSync("/.dockerenv") || existsSync("/run/.containerenv")) {
    return "Start the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined, and run as an ordinary user.";
  }
  return "Allow user namespaces: the sysctl user.max_user_namespaces must be above 0.";
}

export function unavailable(reason: string): Failure {
  return sandboxError("SANDBOX_UNAVAILABLE", "The command was not run, because it cannot be confined: {reason}", {
    values: { reason },
    hint: remedy(reason),
  });
}
