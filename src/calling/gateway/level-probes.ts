// A manifest does not name its tool's level, so the tool is asked. No question here is a call that it could carry out.
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { CommandManifest, Manifest } from "../../foundations/contract/manifest.ts";
import { withWords } from "../client/argv.ts";
import { readDocument } from "../client/document.ts";
import { manifestProblem } from "../client/manifest.ts";
import { makeRequest } from "../client/request.ts";
import { withRetries } from "../client/retry.ts";
import type { Result, Settings } from "../client/types.ts";

const TIMEOUT_MS = 10_000;
const TOO_DEEP = `${'{"a":'.repeat(LIMITS.inputDepth + 2)}0${"}".repeat(LIMITS.inputDepth + 2)}`;

export type Ask = (command: CommandManifest, words: readonly string[], stdin?: string) => Promise<Result>;

export function asking(argv: readonly string[], settings: Settings): Ask {
  return (command, words, stdin) => {
    const options = { ...settings, retries: 0, timeout: TIMEOUT_MS, stdin };
    const request = makeRequest(withWords(argv, [...command.path, ...words]), options);
    return withRetries({ ...request, schemaVersion: undefined }, readDocument);
  };
}

/** A tool must refuse a flag that its level lacks. One that reads the input tells two faulty ones apart. */
export async function lacksInput({ commands, worker }: Manifest, ask: Ask): Promise<boolean> {
  const command = commands.find(({ effect }) => effect === "read") ?? commands[0];
  if (worker || !command) return false;
  if (command.effect !== "read") {
    return (await ask(command, ["--describe", "--input", "-"], "{}")).error?.code === "INVALID_ARGUMENTS";
  }
  const { error } = await ask(command, ["--input", "-"], TOO_DEEP);
  if (error?.code !== "INVALID_ARGUMENTS") return false;
  return (await ask(command, ["--input", "-"], "{")).error?.message === error.message;
}

/** With its space, this word is a flag only after a launcher such as ssh has had a shell read it again. */
export async function rereadsWords(command: CommandManifest, ask: Ask): Promise<boolean> {
  const { ok, data } = await ask(command, ["--describe "]);
  return ok && manifestProblem(data) === undefined;
}
