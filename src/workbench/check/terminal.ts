import { tmpdir } from "node:os";
import type { Lab } from "./lab.ts";
import { launch } from "./launch.ts";
import { shared } from "./subject.ts";
import { skip } from "./verdict.ts";
import { WIRINGS } from "./wiring.ts";

/** Skips the rule unless this machine can make a pseudo-terminal. */
export const needsTerminal = shared(async ({ settings: { env, limitMs, signal } }: Lab): Promise<void> => {
  const argv = WIRINGS.terminal.argv(["/bin/sh", "-c", "test -t 1 && exit 7"], "");
  const run = await launch(argv, { cwd: tmpdir(), env, stdin: null, limitMs, signal, during: undefined }).catch(
    () => {},
  );
  if (run?.exitCode !== 7) skip("It needs a pseudo-terminal, from util-linux's `script`.");
});
