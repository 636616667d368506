import * as v from "valibot";
import { type Command, group, type Scope, scope } from "../../index.ts";
import { authCommands } from "./auth.ts";
import { connect, serverOf } from "./connection.ts";
import { HTTP_ERRORS, type HttpErrorCode } from "./errors.ts";
import { DEFAULT_PROFILE, type ServiceDeclaration, type ServiceOptions, variableOf } from "./service-options.ts";
import type { Server } from "./types.ts";

/** A scope whose handlers can call `http(ctx)`. */
export interface Service extends Scope<{ options: ServiceOptions; server: Server }, HttpErrorCode> {
  /** The commands `login`, `logout`, `status` and `token`, to be mounted as `auth`. */
  auth: ReturnType<typeof group>;
}

const options = v.object({
  server: v.optional(v.pipe(v.string(), v.description("The address of the service"))),
  token: v.optional(v.pipe(v.string(), v.description("A token to use in place of the stored login"))),
  profile: v.optional(
    v.pipe(v.string(), v.regex(/^\w[\w.-]{0,63}$/), v.description("Which stored login to use")),
    DEFAULT_PROFILE,
  ),
});

/** Declares a web service: where it is, and how its users log in. */
export function service(declaration: ServiceDeclaration): Service {
  const shared = scope({
    options,
    flags: {
      server: { env: variableOf(declaration, "server"), fromFolder: false },
      token: { env: variableOf(declaration, "token"), secret: true },
      profile: { env: variableOf(declaration, "profile") },
    },
    errors: HTTP_ERRORS,
  });
  const connected = shared.use(async (ctx, next) => {
    const server = serverOf(declaration, await connect(ctx, declaration));
    return next({ server, operationTarget: server.url });
  });
  const commands: Record<string, Command> = authCommands(shared, declaration);
  return { ...connected, auth: group({ summary: "Log in to the service", commands }) };
}
