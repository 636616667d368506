export { type CrashReport, type CrashScenario, crashAtEveryBoundary, runToolAndCrash } from "./crash.ts";
export { type RunToolOptions, runTool, type ToolRun } from "./run-tool.ts";
export { type OpenView, storeBehaviour } from "./store-behaviour.ts";
