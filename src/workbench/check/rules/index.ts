import type { Rule } from "../rule.ts";
import { channelRules } from "./channels.ts";
import { determinismRules } from "./determinism.ts";
import { envelopeRules } from "./envelope.ts";
import { eventRules } from "./events.ts";
import { flagRules } from "./flags.ts";
import { interruptionRules } from "./interruptions.ts";
import { leakRules } from "./leaks.ts";
import { manifestRules } from "./manifest.ts";
import { pipeRules } from "./pipes.ts";
import { planRules } from "./plans.ts";
import { recoveryRules } from "./recovery.ts";
import { retryRules } from "./retries.ts";
import { usageRules } from "./usage.ts";

/** In the order of the report. */
export const RULES: readonly Rule[] = [
  ...manifestRules,
  ...channelRules,
  ...envelopeRules,
  ...eventRules,
  ...determinismRules,
  ...usageRules,
  ...flagRules,
  ...pipeRules,
  ...interruptionRules,
  ...leakRules,
  ...planRules,
  ...retryRules,
  ...recoveryRules,
];
