// `sobre/serve`: the gateway, with the operations store behind its queue.
import type { Job, JobStore } from "../calling/gateway/job.ts";
import { ApprovalQueue } from "../calling/gateway/queue.ts";
import type { GatewayConfig } from "../calling/serve/config.ts";
import type { GatewayOptions, GatewayServer } from "../calling/serve/server.ts";
import { JobRows } from "../effects/stores/job-rows.ts";
import { openDriver } from "../effects/stores/open.ts";

export type { Allowance } from "../calling/gateway/policy.ts";
export type { Approval, ApprovalQueue } from "../calling/gateway/queue.ts";
export type { GatewayConfig, GatewayOptions, GatewayServer };

type Environment = Readonly<Record<string, string | undefined>>;

const storeIn = (env: Environment): JobStore => new JobRows<Job>(() => openDriver("sobre", env));

/** Starts the tools of a configuration behind one policy, one approval queue and one audit log. */
export async function createGateway(config: GatewayConfig, options: GatewayOptions = {}): Promise<GatewayServer> {
  return (await import("../calling/serve/server.ts")).openGateway(config, options, storeIn(process.env));
}

/** The plans that wait in the state that `SOBRE_STATE` names. */
export const openApprovals = (env: Environment = process.env): ApprovalQueue => new ApprovalQueue(storeIn(env));
