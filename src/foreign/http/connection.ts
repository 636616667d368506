// Decides which server a command talks to, and which token may go there.

import type { Context } from "../../index.ts";
import { serviceUrl } from "./address.ts";
import { refresh } from "./device-flow.ts";
import type { HttpErrorCode } from "./errors.ts";
import { type Login, Logins } from "./logins.ts";
import { DEFAULT_PROFILE, type ServiceDeclaration, type ServiceOptions, variableOf } from "./service-options.ts";
import type { HttpContext, Server } from "./types.ts";

/** A token is renewed this long before it expires, so that it outlasts the request. */
const EXPIRY_MARGIN_MS = 60_000;

export type OptionsContext = HttpContext & Pick<Context<HttpErrorCode>, "sourceOf"> & { options: ServiceOptions };

export interface Connection {
  address: string;
  token: string | undefined;
}

export function serverOf(service: ServiceDeclaration, { address, token }: Connection): Server {
  const { headers, idempotencyKeys, retries, timeoutMs, basePath = "" } = service;
  const { credential = (bearer) => ({ headers: { authorization: `Bearer ${bearer}` } }) } = service;
  return {
    url: address + (typeof basePath === "string" ? basePath : basePath(new URL(address))),
    credential: token === undefined ? undefined : credential(token),
    loginHint: `Run "auth login", or set ${variableOf(service, "token")}.`,
    headers,
    idempotencyKeys,
    retries,
    timeoutMs,
  };
}

export function addressFrom(ctx: OptionsContext, service: ServiceDeclaration, chosen: string | undefined): string {
  const text = chosen ?? service.server;
  if (text === undefined) {
    throw ctx.error("HTTP_SETTINGS", "No server is chosen.", {
      values: { variable: variableOf(service, "server") },
      hint: 'Run "auth login --server URL", or set {variable}.',
    });
  }
  const { origin, pathname } = serviceUrl(ctx, text);
  return origin + pathname.replace(/\/+$/, "");
}

async function storedToken(ctx: OptionsContext, service: ServiceDeclaration, login: Login): Promise<string> {
  const { server, token, refreshToken, expiresAt = Number.POSITIVE_INFINITY } = login;
  if (!service.deviceFlow || !refreshToken || Date.now() < expiresAt - EXPIRY_MARGIN_MS) return token;
  const logins = new Logins(ctx, service.name);
  const renewed = await refresh(ctx, server, service.deviceFlow, refreshToken);
  if (renewed) await logins.write(ctx.options.profile, { server, ...renewed });
  // A refresh token may work only once. If another run has just used it, that run has stored the new token.
  const latest = renewed ?? (await logins.read(ctx.options.profile));
  return latest?.token ?? token;
}

/** A standing option is one that the user set up beforehand. The others come from the caller, which may be a model. */
const isStanding = (ctx: OptionsContext, option: keyof ServiceOptions): boolean =>
  ["variable", "config", "default"].includes(ctx.sourceOf(option));

/** A profile that the caller names wins over the standing token and server, as any flag wins over a variable. */
function optionsInForce(ctx: OptionsContext): ServiceOptions {
  const { profile, server, token } = ctx.options;
  if (profile === DEFAULT_PROFILE || isStanding(ctx, "profile")) return ctx.options;
  return {
    profile,
    server: isStanding(ctx, "server") ? undefined : server,
    token: isStanding(ctx, "token") ? undefined : token,
  };
}

/** Whether the token was set up beforehand and the server was not, so that they may not belong together. */
export const isUnpaired = (ctx: OptionsContext, server: string | undefined): boolean =>
  isStanding(ctx, "token") && (server === undefined || !isStanding(ctx, "server"));

export async function connect(ctx: OptionsContext, service: ServiceDeclaration): Promise<Connection> {
  const { profile, server, token } = optionsInForce(ctx);
  const login = await new Logins(ctx, service.name).read(profile);
  if (!login && profile !== DEFAULT_PROFILE) {
    throw ctx.error("HTTP_SETTINGS", "There is no profile {profile}.", {
      values: { profile },
      hint: 'Run "auth login --profile {profile}".',
    });
  }
  const address = addressFrom(ctx, service, server ?? login?.server);
  const isHere = (other: string | undefined): boolean =>
    !!other && serviceUrl(ctx, other).origin === new URL(address).origin;
  if (token === undefined) {
    return { address, token: login && isHere(login.server) ? await storedToken(ctx, service, login) : undefined };
  }

  const variable = variableOf(service, "server");
  const tokensServer = ctx.env[variable] || login?.server || (service.unverified ? undefined : service.server);
  if (!isUnpaired(ctx, server) || isHere(tokensServer)) return { address, token };
  throw ctx.error("HTTP_SETTINGS", "The token is not known to belong to {address}, so it was not sent there.", {
    values: { address, variable },
    hint: 'If it does, name that server in {variable}, or run "auth login --server {address}".',
  });
}
