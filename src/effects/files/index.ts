export { decodePath, encodePath, type PathFields, pathFields } from "../../foundations/disk/paths.ts";
export type { FileErrorCode } from "./errors.ts";
export { fileSteps } from "./file-steps.ts";
export { type FilePlan, filePlan, type WriteOptions } from "./plan.ts";
export type { FileStep } from "./steps.ts";
