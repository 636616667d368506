// Who may come in over HTTP.
import { hash, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { refusal } from "../client/errors.ts";
import { excerpt } from "../client/results.ts";
import type { AuditLog } from "../gateway/audit-log.ts";
import { headerOf, type Incoming } from "./http.ts";

/** By way of text, because a buffer of its own would cost more than the hashing. */
const digestOf = (token: string): Buffer => Buffer.from(hash("sha256", token, "binary"), "binary");

export interface Token<Holder> {
  name: string;
  /** The variable that holds it. */
  env: string;
  holder: Holder;
}

export class Door<Holder> {
  readonly #tokens: { digest: Buffer; holder: Holder }[] = [];
  readonly #hosts: Set<string>;
  readonly #origins: Set<string>;
  readonly #audit: AuditLog;
  /** The last `Host` that was accepted. Nearly every request has the same. */
  #usualHost: string | undefined;

  constructor(tokens: readonly Token<Holder>[], hosts: readonly string[], origins: readonly string[], audit: AuditLog) {
    this.#audit = audit;
    for (const { name, env, holder } of tokens) {
      const token = process.env[env]?.trim();
      const values = { name, env };
      if (!token) throw failure("INVALID_ARGUMENTS", "HTTP needs a token, and {env} is not set.", { values });
      const digest = digestOf(token);
      if (this.#tokens.some((other) => other.digest.equals(digest))) {
        throw failure("INVALID_ARGUMENTS", "The token of {name}, in {env}, is another caller's too.", { values });
      }
      this.#tokens.push({ digest, holder });
    }
    this.#hosts = new Set(["localhost", ...hosts].map((host) => host.toLowerCase().replace(/:\d+$/, "")));
    this.#origins = new Set(origins.map((origin) => origin.toLowerCase().replace(/\/$/, "")));
  }

  /** Gives the holder of the request's token, or throws. */
  admit(request: Incoming): Holder {
    this.#checkSite(request);
    const digest = digestOf(/^Bearer +(.*)$/i.exec(headerOf(request, "authorization") ?? "")?.[1] ?? "");
    // Digests have one length, and every one is compared, so the time taken tells nothing.
    const [known] = this.#tokens.filter((token) => timingSafeEqual(token.digest, digest));
    if (known) return known.holder;
    throw this.#turnAway(
      "token",
      refusal("UNAUTHENTICATED", "The request has no token that this gateway knows.", {
        hint: "Send the header Authorization: Bearer TOKEN.",
      }),
    );
  }

  #turnAway(reason: "token" | "host" | "origin", why: Failure): Failure {
    this.#audit.turnAway(reason, why);
    return why;
  }

  /** A web page can point a name of its own at this machine, but not an address. */
  #checkHost(host: string): void {
    const name = host.replace(/:\d+$/, "");
    if (!this.#hosts.has(name) && !isIP(name.replace(/^\[(.*)\]$/, "$1"))) {
      const values = { host: excerpt(name) };
      throw this.#turnAway(
        "host",
        refusal("NOT_ALLOWED", "The host {host} is not among the gateway's hosts.", { values }),
      );
    }
    this.#usualHost = host;
  }

  #checkSite(request: Incoming): void {
    const host = headerOf(request, "host")?.toLowerCase() ?? "";
    if (host !== this.#usualHost) this.#checkHost(host);
    const origin = headerOf(request, "origin")?.toLowerCase();
    if (origin === undefined || origin.replace(/^https?:\/\//, "") === host || this.#origins.has(origin)) return;
    const values = { origin: excerpt(origin) };
    throw this.#turnAway(
      "origin",
      refusal("NOT_ALLOWED", "The origin {origin} is not among the gateway's origins.", { values }),
    );
  }
}
