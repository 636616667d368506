export type { Envelope, EnvelopeError, Json, Meta } from "../../foundations/contract/envelope.ts";
export type { CommandManifest, JsonSchema, Manifest } from "../../foundations/contract/manifest.ts";
export { connect } from "./connect.ts";
export { run, stream } from "./run.ts";
export type {
  ApprovalRequest,
  CallOptions,
  Connection,
  ConnectOptions,
  Job,
  JobEvent,
  Method,
  Result,
  RunOptions,
  StreamOptions,
} from "./types.ts";
