import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Call, Invocation } from "../declaration/model.ts";

/** The call that output is about, as far as it is known. A run can end before it has found its command. */
export type Subject = Invocation & Partial<Call>;

export const operationOf = ({ manifest, tool }: Subject): string => manifest?.operation ?? tool.name;

export const maxOutputOf = ({ options }: Subject): number => options.maxOutput ?? LIMITS.outputBytes;
