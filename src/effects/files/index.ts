export { decodePath, encodePath, type PathFields, pathFields } from "../../foundations/disk/paths.ts";
export type { Renaming } from "./chains.ts";
export type { FileErrorCode } from "./errors.ts";
export { fileSteps } from "./file-steps.ts";
export { type FilePlan, filePlan } from "./plan.ts";
export type { FileStep, TreeStep } from "./steps.ts";
export type { Merge, WriteOptions } from "./tree-plan.ts";
