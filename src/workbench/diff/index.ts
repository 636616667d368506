export { diffManifests, type Finding, type ManifestDiff } from "./manifest/diff.ts";
export { type Comparison, isSubschema } from "./schema/subschema.ts";
