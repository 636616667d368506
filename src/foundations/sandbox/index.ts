export { removeTree } from "../disk/trees.ts";
export { stagesFolder } from "../disk/user-folders.ts";
export type { Difference } from "./compare.ts";
export { type Confinement, runConfined } from "./confine.ts";
export type { Leftover } from "./discarded.ts";
export { SANDBOX_ERRORS, type SandboxErrorCode } from "./errors.ts";
export { runStaged, type StagedRun, type StageOptions } from "./stage.ts";
export { hiddenPaths } from "./view.ts";
