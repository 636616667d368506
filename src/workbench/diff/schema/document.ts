export { isObject as isRecord } from "../../../foundations/schema/keywords.ts";
