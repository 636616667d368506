import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { ownScript } from "../../foundations/process/self.ts";
import { declaredVariables } from "../client/environment.ts";
import { matcher } from "../client/glob.ts";
import { toolName } from "./catalog.ts";

interface Launch {
  command: string;
  args: string[];
}

const json = (value: unknown): string => JSON.stringify(value, null, 2);
const mcpServers = (name: string, launch: Launch): string => json({ mcpServers: { [name]: launch } });
/** A JSON string is a TOML string too, except that TOML wants DEL escaped. */
const toml = (value: unknown): string => JSON.stringify(value).replaceAll("\x7f", "\\u007f");

const HOSTS = {
  "claude-code": { file: ".mcp.json", write: mcpServers },
  "claude-desktop": { file: "claude_desktop_config.json", write: mcpServers },
  cursor: { file: ".cursor/mcp.json", write: mcpServers },
  gemini: { file: ".gemini/settings.json", write: mcpServers },
  vscode: {
    file: ".vscode/mcp.json",
    write: (name: string, launch: Launch) => json({ servers: { [name]: { type: "stdio", ...launch } } }),
  },
  codex: {
    file: "~/.codex/config.toml",
    // Codex passes on only a few variables of its own choosing, and those in `env_vars`.
    write: (name: string, { command, args }: Launch, env: string[]) =>
      `[mcp_servers.${name}]\ncommand = ${toml(command)}\nargs = ${toml(args)}${env.length > 0 ? `\nenv_vars = ${toml(env)}` : ""}`,
  },
};

export type HostName = keyof typeof HOSTS;
export const HOST_NAMES = Object.keys(HOSTS) as HostName[];

export interface HostConfig {
  /** Where the host looks for it. */
  file: string;
  snippet: string;
  /** The variables that the tool reads. Most hosts pass on only those that their configuration names. */
  env: string[];
}

/** Starts this same program with `args`. Hosts have a short PATH and a folder of their own, so its paths are absolute. */
export function hostConfig(host: HostName, name: string, manifests: Manifest[], args: readonly string[]): HostConfig {
  const { file, write } = HOSTS[host];
  const launch = { command: process.execPath, args: [...ownScript(), ...args] };
  // Hosts know no globs, so one stands for the variables that match it now.
  const namesOf = (name: string): string[] =>
    /[*?]/.test(name) ? Object.keys(process.env).filter(matcher([name])) : [name];
  const env = [...new Set(manifests.flatMap(declaredVariables).flatMap(namesOf))];
  return { file, snippet: write(toolName(name), launch, env), env };
}

export function adviceFor({ file, env }: HostConfig): string {
  return `Add this to ${file}.${env.length > 0 ? ` Give it whichever of these variables you use: ${env.join(", ")}.` : ""}`;
}

/** A word of a command line for a host, which starts it in another folder. */
export const absolute = (word: string): string =>
  /[\\/]|\.\w+$/.test(word) && existsSync(word) ? resolve(word) : word;
