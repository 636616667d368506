// What `auth login` stores: one file for each profile, which only its owner can read.

import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { loginsFolder } from "../../foundations/disk/user-folders.ts";
import type { HttpContext } from "./types.ts";

const FORMAT = 1;

export interface Tokens {
  token: string;
  refreshToken?: string;
  /** As `Date.now()` counts. */
  expiresAt?: number;
}

export interface Login extends Tokens {
  server: string;
}

export class Logins {
  readonly #ctx: HttpContext;
  readonly #folder: string;

  constructor(ctx: HttpContext, service: string) {
    this.#ctx = ctx;
    this.#folder = join(loginsFolder(ctx.env), encodeURIComponent(service));
  }

  async profiles(): Promise<string[]> {
    const files = await readdir(this.#folder).catch(() => []);
    return files.flatMap((file) => (file.endsWith(".json") ? [file.slice(0, -5)] : [])).sort();
  }

  async read(profile: string): Promise<Login | undefined> {
    let stored: Login & { format: number };
    try {
      stored = JSON.parse(await readFile(this.#fileOf(profile), "utf8"));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "ENOENT") return undefined;
      // A parser's message would quote the token.
      throw this.#unusable(profile, code ?? "JSON");
    }
    if (stored?.format !== FORMAT || typeof stored.server !== "string" || typeof stored.token !== "string") {
      throw this.#unusable(profile, `format ${stored?.format}`);
    }
    this.#ctx.secret(stored.token);
    if (stored.refreshToken) this.#ctx.secret(stored.refreshToken);
    return stored;
  }

  async write(profile: string, login: Login): Promise<void> {
    const file = this.#fileOf(profile);
    const draft = `${file}.${process.pid}`;
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeFile(draft, JSON.stringify({ format: FORMAT, ...login }), { mode: 0o600, flush: true });
      await rename(draft, file);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => {});
      throw this.#ctx.error("LOGIN_NOT_SAVED", "The login of profile {profile} could not be saved ({reason}).", {
        values: { profile, reason: (error as NodeJS.ErrnoException).code ?? "" },
      });
    }
  }

  remove(profile: string): Promise<void> {
    return rm(this.#fileOf(profile), { force: true });
  }

  #fileOf(profile: string): string {
    return join(this.#folder, `${profile}.json`);
  }

  #unusable(profile: string, reason: string): Error {
    return this.#ctx.error("HTTP_SETTINGS", "The login of profile {profile} cannot be read ({reason}).", {
      values: { profile, reason },
      hint: 'Run "auth login" again.',
    });
  }
}
