// Who may come in over HTTP.
import { timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { refusal } from "../client/errors.ts";
import { excerpt } from "../client/results.ts";
import type { AuditLog } from "../gateway/audit-log.ts";
import { headerOf, type Incoming } from "./http.ts";

/** A character that does not fit is left out whole, and takes up to this many bytes. */
const LONGEST_CHARACTER = 4;
/** Any other text in place of a variable's name may be the token itself, pasted by mistake, so it is never shown. */
const USUAL_NAME = /^[A-Z_]+\d{0,2}(?:_[A-Z_]*)?$/;

export interface Token<Holder> {
  name: string;
  /** The variable that holds it. */
  env: string;
  holder: Holder;
}

export class Door<Holder> {
  readonly #tokens: { padded: Buffer; holder: Holder }[] = [];
  /** Tokens are padded with zeros to this length. It is longer than any, so a longer guess never equals one. */
  readonly #length: number;
  readonly #hosts: Set<string>;
  readonly #origins: Set<string>;
  readonly #audit: AuditLog;
  /** The last `Host` that was accepted. Nearly every request has the same. */
  #usualHost: string | undefined;

  constructor(tokens: readonly Token<Holder>[], hosts: readonly string[], origins: readonly string[], audit: AuditLog) {
    this.#audit = audit;
    const lengths = tokens.map(({ env }) => Buffer.byteLength(process.env[env] ?? ""));
    this.#length = Math.max(0, ...lengths) + LONGEST_CHARACTER;
    for (const { name, env, holder } of tokens) {
      const token = process.env[env]?.trim();
      const values = { name, env: USUAL_NAME.test(env) ? env : `the variable that tokens.${name}.env names` };
      if (!token) throw failure("INVALID_ARGUMENTS", "HTTP needs a token, and {env} is not set.", { values });
      const padded = this.#padded(token);
      if (this.#tokens.some((other) => other.padded.equals(padded))) {
        throw failure("INVALID_ARGUMENTS", "The token of {name}, in {env}, is another caller's too.", { values });
      }
      this.#tokens.push({ padded, holder });
    }
    this.#hosts = new Set(["localhost", ...hosts].map((host) => host.toLowerCase().replace(/:\d+$/, "")));
    this.#origins = new Set(origins.map((origin) => origin.toLowerCase().replace(/\/$/, "")));
  }

  /** Gives the holder of the request's token, or throws. */
  admit(request: Incoming): Holder {
    this.#checkSite(request);
    const given = this.#padded(/^Bearer +([^\0]*)$/i.exec(headerOf(request, "authorization") ?? "")?.[1] ?? "");
    // All have one length, and every one is compared, so the time taken tells nothing.
    const [known] = this.#tokens.filter(({ padded }) => timingSafeEqual(padded, given));
    if (known) return known.holder;
    throw this.#turnAway(
      "token",
      refusal("UNAUTHENTICATED", "The request has no token that this gateway knows.", {
        hint: "Send the header Authorization: Bearer TOKEN.",
      }),
    );
  }

  #padded(token: string): Buffer {
    const bytes = Buffer.allocUnsafe(this.#length).fill(0);
    bytes.write(token);
    return bytes;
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
