// A call that changes nothing: a command that reads, or a dry run.
import { withoutRevealed } from "../../foundations/contract/revealed.ts";
import { type GatewayAnswer, type Order, type Work, warned } from "./order.ts";
import type { Policy } from "./policy.ts";

function masked(answer: GatewayAnswer): GatewayAnswer {
  if (!answer.meta?.revealed) return answer;
  const { revealed: _, ...meta } = answer.meta;
  const warning = `REDACTED: The gateway gives this secret only if its policy lists ${answer.operation} under allow.`;
  return warned({ ...withoutRevealed(answer), meta }, warning);
}

/** A secret that a read reveals, such as a stored login, belongs to whoever runs the gateway. */
export function read(order: Order, { signal, onProgress }: Work, policy: Policy): Promise<GatewayAnswer> {
  const { offer, input, controls, sink, fromModel } = order;
  const { command, backend } = offer;
  const answering = backend.send(command.path, input, Object.assign({ signal, onProgress }, controls), sink);
  // A model is never shown one, whatever the policy says.
  return fromModel || policy.names(command.operation) ? answering : answering.then(masked);
}
