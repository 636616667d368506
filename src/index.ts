import { guardUntilMain } from "./authoring/guard/on-import.ts";

export type { CallerInput, ListContext } from "./authoring/declaration/declaration.ts";
export type { Command, Group } from "./authoring/declaration/model.ts";
export { list, query } from "./authoring/declaration/query.ts";
export { group } from "./authoring/declaration/tree.ts";
export type { Content } from "./authoring/output/content.ts";
export type { Context, ExecOptions, ExecResult } from "./authoring/run/context.ts";
export type { Stdio } from "./authoring/run/host.ts";
export type { View } from "./authoring/text/view.ts";
export { content } from "./authoring/tool/content.ts";
export { type RawContext, raw } from "./authoring/tool/raw.ts";
export type { Tool, TypedTool } from "./authoring/tool/tool.ts";
export { wrapper } from "./authoring/tool/wrapper.ts";
export { type Scope, scope } from "./composition/scope.ts";
export { tool } from "./composition/tool.ts";
export type { PlanContext, StashContext, StepContext, StepHandlers } from "./effects/mutations/declaration.ts";
export { mutation } from "./effects/mutations/mutation.ts";
export type { Plan, Report, StepState } from "./effects/operations/steps.ts";
export type { Store } from "./effects/operations/store.ts";
export { jsonSchema } from "./foundations/codec/from-json-schema.ts";
export type { Envelope, EnvelopeError, Json, Meta } from "./foundations/contract/envelope.ts";
export type { ToolEvent } from "./foundations/contract/events.ts";
export type { CommandManifest, JsonSchema, Manifest } from "./foundations/contract/manifest.ts";

guardUntilMain();
