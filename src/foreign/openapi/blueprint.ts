// What every kind of command is made from.
import type { JsonSchema } from "../../index.ts";
import { proseOf } from "./description.ts";
import { declareInputs, type Input, type InputDeclaration, inputsOf } from "./inputs.ts";
import { isJson, type Operation, type OperationEntry, open } from "./operation.ts";
import { type ApiPaging, pagingOf } from "./paging.ts";
import { outlineOf } from "./schemas.ts";
import { securityOf, suppliesParameter } from "./security.ts";
import type { ApiScope, Services } from "./services.ts";

export interface Blueprint {
  operation: Operation;
  scope: ApiScope;
  inputs: Input[];
  /** The outline of a successful answer. */
  answer: JsonSchema;
  paging: ApiPaging | undefined;
  declaration: InputDeclaration & { summary: string; description: string; deprecated?: string };
}

export const routeOf = ({ method, path }: OperationEntry): string => proseOf(`${method} ${path}`, 300);

/** `command` is the tool's name and the command's path. */
export function blueprintOf(entry: OperationEntry, services: Services, command: string): Blueprint {
  const operation = open(entry);
  const { root, method, declared, response } = operation;
  const answer = outlineOf(root, response.media?.schema);
  const paging = method === "GET" && isJson(response.media?.type ?? "") ? pagingOf(operation, answer) : undefined;
  const security = securityOf(entry);
  const inputs = inputsOf(
    operation,
    (one) => suppliesParameter(security, one) || (one.in === "query" && !!paging?.supplied.includes(one.name)),
  );
  const summary = proseOf(declared.summary, 160);
  const details = summary ? proseOf(declared.description, 400) : "";
  const declaration = {
    ...declareInputs(inputs, command),
    summary: summary || proseOf(declared.description, 160) || routeOf(entry),
    description: `${details === summary ? "" : details} (${routeOf(entry)})`.trim(),
    ...(declared.deprecated === true && { deprecated: "The service may remove this operation." }),
  };
  return { operation, scope: services.scopeFor(entry, security), inputs, answer, paging, declaration };
}
