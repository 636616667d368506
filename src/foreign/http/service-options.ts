import type { HttpClient } from "./client.ts";
import type { DeviceFlow } from "./device-flow.ts";
import type { Credential, ServerOptions } from "./types.ts";

export interface ServiceDeclaration extends ServerOptions {
  /** Names the stored logins, and begins the variables: `NAME_SERVER`, `NAME_TOKEN` and `NAME_PROFILE`. */
  name: string;
  /** The address to use when the user gives none. */
  server?: string;
  /** `server` comes from an untrusted source, so `NAME_TOKEN` is sent there only once the user has named it too. */
  unverified?: boolean;
  /** Where the API is on any server, such as `/api/v1`, or a function that gives that for a server's address. */
  basePath?: string | ((address: URL) => string);
  /** How a token is sent. The default is `Authorization: Bearer TOKEN`. */
  credential?(token: string): Credential;
  /** Asks the service whose token this is, so that `auth` can refuse a bad one and name the user. */
  user?(api: HttpClient): Promise<string>;
  /** Lets `auth login` work without a token. */
  deviceFlow?: DeviceFlow;
}

/** The flags that every command of a service takes. */
export interface ServiceOptions {
  server?: string;
  token?: string;
  profile: string;
}

export const DEFAULT_PROFILE = "default";

export const variableOf = ({ name }: ServiceDeclaration, option: keyof ServiceOptions): string =>
  `${name}_${option}`.replace(/\W/g, "_").toUpperCase();
