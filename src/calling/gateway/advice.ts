// A tool gives its advice to someone at a command line. This gives it again to a gateway's caller.

import { flagName } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { commandLine } from "../../foundations/reference/shell-words.ts";
import { OPTIONS_GO_APART } from "../client/command.ts";
import type { Desk } from "./desk.ts";
import { isUsersOwn } from "./marks.ts";
import type { GatewayAnswer } from "./order.ts";
import { isAboutOperations } from "./own-keys.ts";
import { followable, type Names, renamed } from "./rewording.ts";

/** A tool says which of its sources gave a faulty value, but a caller has only one. */
const FROM_INPUT = /(?<=^|; )--input: /g;

/** What the callers of one interface can say. */
export interface Vocabulary {
  /** What a call of this command may set besides its input, such as `dryRun`. */
  controlsOf(command: CommandManifest): string[];
  /** What a call names one of the command's inputs. */
  inputName(command: CommandManifest, property: string): string;
  /** What a caller names a command. */
  commandName(command: CommandManifest): string;
  /** Its `limit` may be `all`. */
  takesWholeLists?: boolean;
  /** Stands in for `--help`. */
  help?: string;
}

function namesOf(command: CommandManifest | undefined, vocabulary: Vocabulary): Names {
  if (!command) return new Map();
  const names = new Map(vocabulary.controlsOf(command).map((name) => [`--${flagName(name)}`, name]));
  for (const { name, property, schema } of flagsOf(command.input)) {
    if (!schema["x-secret"] && !isUsersOwn(schema)) names.set(`--${name}`, vocabulary.inputName(command, property));
  }
  if (names.has("--limit") && vocabulary.takesWholeLists) names.set("--limit all", "limit=all");
  return names;
}

/** The caller knows an operation by its key, and the operator by its id in the journal, so each is given their own. */
function howToSettle({ operation, meta }: GatewayAnswer, desk: Desk, vocabulary: Vocabulary): string | undefined {
  const line = meta?.suggestions?.find((words) => words.includes("settle") && words.at(-1) === "done");
  if (!line) return undefined;
  const [id = "", step] = line.slice(-3);
  const tool = desk.commands.find(({ command }) => command.operation === operation)?.backend;
  const settle = desk.offers.find(
    ({ backend, command }) => backend === tool && isAboutOperations(command) && command.path[1] === "settle",
  );
  const input = JSON.stringify({ id: desk.keyOf(id), step: Number(step), as: "done" });
  const byCall = settle ? `call ${vocabulary.commandName(settle.command)} with ${input}, or ` : "";
  const outcome = settle ? " If it made something, such as an id, give that as JSON in outcome." : "";
  const done = `${byCall}have the gateway's operator run: ${commandLine(line)}`;
  return `Find out. If it happened, ${done} (if not, the same with pending for done).${outcome}`;
}

/** Advice that word-for-word changes would lose, because it rests on a flag that this caller lacks. */
function ownAdvice(code: string, hint: string, names: Names, { help }: Vocabulary): string | undefined {
  if (hint === "See --help.") return help;
  if (hint === OPTIONS_GO_APART) return "Leave it out: a call of this command has no such option.";
  if (code === "PLAN_CHANGED" && hint.includes("--expect-plan") && !names.has("--expect-plan")) {
    return "Make the call again for the new plan.";
  }
  if (code === "UNSUPPORTED_SCHEMA_VERSION" && hint.includes("--schema-version") && names.has("--schema-version")) {
    return "Name the version that you can read with schemaVersion.";
  }
  if (code !== "OUTPUT_TOO_LARGE" || !hint.includes("--max-output")) return undefined;
  const ways = ["--fields", "--limit"].flatMap((flag) => names.get(flag) ?? []);
  return ways.length > 0 ? `Ask for less with ${ways.join(" or ")}.` : "Ask for less.";
}

/** Every answer passes here on its way out. A stored one is kept as the tool gave it, since any interface may fetch it. */
export function advised(answer: GatewayAnswer, desk: Desk, vocabulary: Vocabulary): GatewayAnswer {
  // The advice on an approval is the gateway's own, and is meant to be passed on to a person.
  if (!answer.error || answer.error.code.startsWith("APPROVAL_")) return answer;
  const { hint: given, ...rest } = answer.error;
  const { code, message } = rest;
  const offer = desk.commands.find(({ command }) => command.operation === answer.operation);
  const names = namesOf(offer?.command, vocabulary);
  const settling = code === "OPERATION_IN_DOUBT" ? howToSettle(answer, desk, vocabulary) : undefined;
  const hint = settling ?? (given && (ownAdvice(code, given, names, vocabulary) ?? followable(given, names)));
  // Any other message may repeat what another program said of its own flags.
  const worded = code === "INVALID_ARGUMENTS" ? renamed(message.replace(FROM_INPUT, ""), names) : message;
  const error = { ...answer.error, message: worded, hint };
  return { ...answer, error: hint ? error : { ...rest, message: worded } } as GatewayAnswer;
}
