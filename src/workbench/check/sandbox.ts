// Where the tool runs: inside the sandbox, if this machine has one.
import { Failure } from "../../foundations/contract/failure.ts";
import type { Environment } from "../../foundations/disk/user-folders.ts";
import { confinedCommand } from "../../foundations/sandbox/confine.ts";
import { unavailable } from "../../foundations/sandbox/errors.ts";
import { minimalEnvironment } from "../../foundations/sandbox/view.ts";
import { type Captured, type Launch, launch } from "./launch.ts";

export interface Sandbox {
  hostEnv: Environment;
  overlays: boolean;
}

export interface Access {
  writable: string[];
  network: boolean;
}

export async function launchConfined(
  { hostEnv, overlays }: Sandbox,
  argv: readonly string[],
  access: Access,
  options: Launch,
): Promise<Captured> {
  // The sandbox would pass on the caller's locale and XDG folders.
  const withheld = Object.fromEntries(Object.keys(minimalEnvironment(hostEnv)).map((name) => [name, undefined]));
  const confinement = { ...access, hostEnv, cwd: options.cwd, env: { ...withheld, ...options.env } };
  // Without overlays the temporary folders are empty, and the tool may be in one of them.
  const here = process.cwd();
  const mounts = overlays || here === "/" || here === "/tmp" ? [] : ["--ro-bind", here, here];
  const command = confinedCommand(argv, confinement, { overlays, mounts });
  const captured = await launch(command.argv, { ...options, env: command.env, confined: true });
  if (captured.began || captured.stopped) return captured;
  const isMissing = /bwrap: (?:command )?not found/.test(captured.stderr);
  throw unavailable(isMissing ? "bwrap was not found" : captured.stderr.trim());
}

/** The sandbox, or the error that says why there is none. */
export async function findSandbox(hostEnv: Environment, signal: AbortSignal): Promise<Sandbox | Failure> {
  const options = { cwd: "/", env: {}, stdin: "", limitMs: 60_000, signal };
  async function tried(overlays: boolean): Promise<Sandbox | Failure> {
    const sandbox = { hostEnv, overlays };
    try {
      await launchConfined(sandbox, ["/bin/sh", "-c", ":"], { writable: [], network: false }, options);
      return sandbox;
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
  }
  const first = await tried(true);
  return first instanceof Failure ? tried(false) : first;
}
