// Where an operation's request goes, and with which credential.
import type { Scope } from "../../index.ts";
import { type HttpErrorCode, type Server, type Service, service } from "../http/index.ts";
import { listOf, type Part, partOf, textOf } from "./description.ts";
import type { OperationEntry } from "./operation.ts";
import { credentialOf, type Security, securityOf, valuesIn } from "./security.ts";

export type ApiScope = Scope<{ server: Server }, HttpErrorCode>;

interface Address {
  /** Absent if the description leaves the host to its reader. */
  origin: string | undefined;
  path: string;
}

const LOOPBACK = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/;

function addressOf(servers: unknown): Address {
  const { url, variables } = partOf(listOf(servers)[0]);
  const filled = textOf(url).replace(/\{+([^{}]*)\}+/g, (_, name) => textOf(partOf(partOf(variables)[name]).default));
  const spelled = filled.replace(/^\/\//, "https://");
  const whole = /^https?:\/\//i.test(spelled) && URL.canParse(spelled) ? new URL(spelled) : undefined;
  const path = whole?.pathname ?? (/^\/[\w/.~-]*/.exec(spelled)?.[0] || "");
  return { origin: whole?.origin, path: path.replace(/\/$/, "") };
}

/**
 * The path to add to the address that the user chose. If that has a path already, only a description that names no
 * host adds its own.
 */
function basePathOn({ pathname }: URL, { origin, path }: Address): string {
  return pathname === "/" || (!origin && !pathname.endsWith(path)) ? path : "";
}

/** Some operations name a server of their own, such as one for uploads. A server that the user chose still wins. */
function serverFor(chosen: Server, usual: Address, own: Address): Server {
  const { origin } = new URL(chosen.url);
  if (usual.origin && chosen.url !== usual.origin + usual.path) return chosen;
  if (!own.origin || own.origin === origin) return { ...chosen, url: origin + own.path };
  return { ...chosen, url: own.origin + own.path, credential: undefined };
}

/** The scopes of a description's commands. Operations with the same security share one. */
export class Services {
  readonly #name: string;
  readonly #root: Part;
  readonly #address: Address;
  readonly #known = new Map<string, Service>();

  constructor(name: string, root: Part) {
    this.#name = name;
    this.#root = root;
    this.#address = addressOf(root.servers);
  }

  get auth(): Service["auth"] {
    return this.#serviceFor(securityOf({ root: this.#root, declared: {} })).auth;
  }

  scopeFor({ declared, pathItem }: OperationEntry, security: Security): ApiScope {
    const ownServers = listOf(declared.servers ?? pathItem.servers);
    return this.#serviceFor(security).use((ctx, next) => {
      const { token = "" } = ctx.options;
      const { headers, query } = ctx.server.credential ?? {};
      for (const value of Object.values({ ...headers, ...query, ...valuesIn(token) })) ctx.secret(value);
      return next({
        server: ownServers.length > 0 ? serverFor(ctx.server, this.#address, addressOf(ownServers)) : ctx.server,
      });
    });
  }

  #serviceFor(security: Security): Service {
    const key = JSON.stringify(security);
    const { origin } = this.#address;
    const found =
      this.#known.get(key) ??
      service({
        name: this.#name,
        server: origin,
        // A description chooses its own name, so it could claim another service's token variable.
        unverified: !LOOPBACK.test(origin ?? ""),
        basePath: (address) => basePathOn(address, this.#address),
        credential: (token) => credentialOf(security, token),
      });
    this.#known.set(key, found);
    return found;
  }
}
