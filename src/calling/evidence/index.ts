export { type Evidence, type EvidenceOptions, toEvidence } from "./to-evidence.ts";
