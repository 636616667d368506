// The OAuth device flow (RFC 8628), in which a person approves the login in a browser, and its refresh (RFC 6749).

import { setTimeout as sleep } from "node:timers/promises";
import { jsonOf } from "./json.ts";
import type { Tokens } from "./logins.ts";
import { request } from "./request.ts";
import type { Fields, HttpContext } from "./types.ts";

export interface DeviceFlow {
  clientId: string;
  /** The two endpoints, as whole URLs or as paths on the server. */
  deviceUrl: string;
  tokenUrl: string;
  scope?: string;
}

interface Refusal {
  error?: string;
  error_description?: string;
}

interface DeviceAnswer extends Refusal {
  device_code?: string;
  user_code: string;
  verification_uri: string;
  expires_in: number;
  interval?: number;
}

interface TokenAnswer extends Refusal {
  access_token?: string;
  refresh_token?: string;
  expires_in?: number;
}

/** OAuth refuses with 400 or 401 and a code in the body, and GitHub with 200, so only the body is looked at. */
async function post<Body>(ctx: HttpContext, url: string, path: string, form: Fields): Promise<Partial<Body>> {
  const options = { form, read: true, alsoOk: [400, 401], headers: { accept: "application/json" } };
  return (await request({ ctx, server: { url }, method: "POST", path, options }, jsonOf<Body | null>)) ?? {};
}

function refused(ctx: HttpContext, { error = "", error_description = error }: Refusal): Error {
  return ctx.error("HTTP_UNAUTHORIZED", "The login was not granted: {reason}", {
    values: { reason: error_description },
  });
}

function tokensIn(ctx: HttpContext, answer: TokenAnswer): Tokens | undefined {
  const { access_token: token, refresh_token: refreshToken, expires_in: seconds } = answer;
  if (!token) return undefined;
  ctx.secret(token);
  if (refreshToken) ctx.secret(refreshToken);
  return { token, refreshToken, expiresAt: seconds ? Date.now() + seconds * 1000 : undefined };
}

export async function logInOnDevice(ctx: HttpContext, server: string, flow: DeviceFlow): Promise<Tokens> {
  const { clientId: client_id, scope } = flow;
  const device = await post<DeviceAnswer>(ctx, server, flow.deviceUrl, { client_id, scope });
  const { device_code, user_code: code = "", verification_uri: url = "", expires_in = 900 } = device;
  if (!device_code) throw refused(ctx, device);
  ctx.secret(device_code);
  ctx.log(ctx.t("Open {url} and enter the code {code}.", { url, code }));

  const form = { client_id, device_code, grant_type: "urn:ietf:params:oauth:grant-type:device_code" };
  const deadline = Date.now() + expires_in * 1000;
  let seconds = device.interval ?? 5;
  while (Date.now() < deadline) {
    await sleep(seconds * 1000, undefined, { signal: ctx.signal });
    const answer = await post<TokenAnswer>(ctx, server, flow.tokenUrl, form);
    const tokens = tokensIn(ctx, answer);
    if (tokens) return tokens;
    if (answer.error === "slow_down") seconds += 5;
    else if (answer.error !== "authorization_pending") throw refused(ctx, answer);
  }
  throw refused(ctx, { error: "expired_token" });
}

/** Gives nothing if the service no longer takes the refresh token. */
export async function refresh(
  ctx: HttpContext,
  server: string,
  flow: DeviceFlow,
  refreshToken: string,
): Promise<Tokens | undefined> {
  const form = { client_id: flow.clientId, grant_type: "refresh_token", refresh_token: refreshToken };
  const tokens = tokensIn(ctx, await post<TokenAnswer>(ctx, server, flow.tokenUrl, form));
  return tokens && { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
}
