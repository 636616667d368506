import type { Rule } from "../rule.ts";
import { appliedRules } from "./applied.ts";
import { channelRules } from "./channels.ts";
import { contentRules } from "./content.ts";
import { determinismRules } from "./determinism.ts";
import { digestRules } from "./digests.ts";
import { envelopeRules } from "./envelope.ts";
import { eventRules } from "./events.ts";
import { failureRules } from "./failures.ts";
import { flagRules } from "./flags.ts";
import { inputRules } from "./inputs.ts";
import { interruptionRules } from "./interruptions.ts";
import { leakRules } from "./leaks.ts";
import { listRules } from "./lists.ts";
import { manifestRules } from "./manifest.ts";
import { operationRules } from "./operations.ts";
import { pipeRules } from "./pipes.ts";
import { planRules } from "./plans.ts";
import { recoveryRules } from "./recovery.ts";
import { retryRules } from "./retries.ts";
import { secretRules } from "./secrets.ts";
import { undoRules } from "./undo.ts";
import { usageRules } from "./usage.ts";
import { writeRules } from "./writes.ts";

/** In the order of the report. */
export const RULES: readonly Rule[] = [
  ...manifestRules,
  ...channelRules,
  ...envelopeRules,
  ...failureRules,
  ...eventRules,
  ...listRules,
  ...contentRules,
  ...determinismRules,
  ...writeRules,
  ...usageRules,
  ...flagRules,
  ...inputRules,
  ...pipeRules,
  ...interruptionRules,
  ...leakRules,
  ...secretRules,
  ...planRules,
  ...digestRules,
  ...appliedRules,
  ...retryRules,
  ...recoveryRules,
  ...operationRules,
  ...undoRules,
];
