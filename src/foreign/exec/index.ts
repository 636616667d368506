export { type CommandRequest, planCommand } from "./plan.ts";
export { commandOutput, commandResult } from "./result.ts";
export { commandSteps } from "./steps.ts";
export { commandText } from "./view.ts";
