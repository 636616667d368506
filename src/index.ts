import { holdEarlyOutput } from "./authoring/guard/early-output.ts";

export type { View } from "./authoring/text/view.ts";
export type { Command } from "./authoring/tool/command.ts";
export type { Context, ExecOptions, ExecResult } from "./authoring/tool/context.ts";
export { list, query } from "./authoring/tool/query.ts";
export { type Scope, scope } from "./authoring/tool/scope.ts";
export { type Tool, tool } from "./authoring/tool/tool.ts";
export { group } from "./authoring/tool/tree.ts";
export type { PlanContext, StepContext, StepHandlers } from "./effects/mutations/declaration.ts";
export { mutation } from "./effects/mutations/mutation.ts";
export type { Plan, Report, StepState } from "./effects/operations/steps.ts";
export type { Envelope, EnvelopeError, Json, Meta } from "./foundations/contract/envelope.ts";
export type { ToolEvent } from "./foundations/contract/events.ts";
export type { CommandManifest, JsonSchema, Manifest } from "./foundations/contract/manifest.ts";

holdEarlyOutput();
