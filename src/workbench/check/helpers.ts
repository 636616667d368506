// Programs that some rules need beside the tool. Without one, its rules are skipped.
import type { Lab } from "./lab.ts";
import { shared } from "./subject.ts";
import { skip } from "./verdict.ts";
import { WIRINGS, type Wiring } from "./wiring.ts";

function needs(wiring: Wiring, test: string, reason: string): (lab: Lab) => Promise<void> {
  return shared((lab: Lab) =>
    lab.inWorkspace(async (workspace) => {
      const argv = WIRINGS[wiring].argv(["/bin/sh", "-c", `${test} && exit 7`], "/dev/null");
      const run = await lab.runHelper(argv, workspace).catch(() => {});
      if (run?.exitCode !== 7) skip(reason);
    }),
  );
}

export const needsTerminal = needs("terminal", "test -t 1", "It needs a pseudo-terminal, from util-linux's `script`.");
export const needsTracer = needs("traced", "true", "It needs strace.");
