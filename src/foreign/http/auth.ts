import * as v from "valibot";
import type { Command, Scope } from "../../index.ts";
import { http } from "./client.ts";
import { addressFrom, type Connection, connect, isUnpaired, type OptionsContext, serverOf } from "./connection.ts";
import { logInOnDevice } from "./device-flow.ts";
import type { HttpErrorCode } from "./errors.ts";
import { Logins } from "./logins.ts";
import type { ServiceDeclaration, ServiceOptions } from "./service-options.ts";

type Shared = Scope<{ options: ServiceOptions }, HttpErrorCode>;

const identity = { profile: v.string(), server: v.string(), user: v.optional(v.string()) };

function userOf(ctx: OptionsContext, service: ServiceDeclaration, connection: Connection): Promise<string> | undefined {
  return service.user?.(http(ctx, serverOf(service, connection)));
}

async function loggedIn(ctx: OptionsContext, service: ServiceDeclaration): Promise<Connection & { token: string }> {
  const { address, token } = await connect(ctx, service);
  if (token !== undefined) return { address, token };
  throw ctx.error("HTTP_UNAUTHORIZED", "You are not logged in to {address}.", {
    values: { address },
    hint: 'Run "auth login".',
  });
}

function login(shared: Shared, service: ServiceDeclaration): Command {
  const { name, deviceFlow } = service;
  // The token is asked for in a middleware and not in the step, because steps are journalled.
  const asking = shared.use(async (ctx, next) => {
    const token = deviceFlow ? ctx.options.token : await ctx.ask("token");
    return next({ token });
  });
  return asking.mutation({
    summary: "Store a login for later commands",
    output: v.object(identity),
    paths: [],
    repeatable: true,
    async step(_, ctx) {
      const { profile, server } = ctx.options;
      // Logging in again is the remedy for a login that cannot be read.
      const earlier = await new Logins(ctx, name).read(profile).catch(() => undefined);
      const address = addressFrom(ctx, service, server ?? earlier?.server);
      // A dry run needs no approval, so it must not send the user's standing token wherever its caller says.
      const token = isUnpaired(ctx, server) ? undefined : ctx.token;
      const user = token === undefined ? undefined : await userOf(ctx, service, { address, token });
      return { profile, server: address, user };
    },
    async apply({ profile, server, user }, ctx) {
      const onDevice = ctx.token === undefined && deviceFlow;
      const tokens = onDevice ? await logInOnDevice(ctx, server, deviceFlow) : { token: ctx.token as string };
      const accepted = user ?? (await userOf(ctx, service, { address: server, token: tokens.token }));
      await new Logins(ctx, name).write(profile, { server, ...tokens });
      return { user: accepted };
    },
  });
}

export function authCommands(shared: Shared, service: ServiceDeclaration): Record<string, Command> {
  const logout = shared.mutation({
    summary: "Forget a stored login",
    output: v.object({ profile: v.string(), removed: v.boolean() }),
    paths: [],
    repeatable: true,
    async step(_, ctx) {
      const { profile } = ctx.options;
      return { profile, removed: (await new Logins(ctx, service.name).profiles()).includes(profile) };
    },
    apply: ({ profile }, ctx) => new Logins(ctx, service.name).remove(profile),
  });

  const status = shared.query({
    summary: "Show who is logged in, and the stored profiles",
    output: v.object({ ...identity, profiles: v.array(v.string()) }),
    async run(_, ctx) {
      const connection = await loggedIn(ctx, service);
      const user = await userOf(ctx, service, connection);
      const profiles = await new Logins(ctx, service.name).profiles();
      return { profile: ctx.options.profile, server: connection.address, user, profiles };
    },
  });

  const token = shared.query({
    summary: "Print the token, for another program",
    output: v.object({ token: v.string() }),
    reveals: ["token"],
    run: async (_, ctx) => ({ token: (await loggedIn(ctx, service)).token }),
    text: (data) => data.token,
  });

  return { login: login(shared, service), logout, status, token };
}
