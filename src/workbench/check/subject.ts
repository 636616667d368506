import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { nameOf, type Reading, readArguments, withoutFlags } from "./arguments.ts";
import type { Conditions, Lab } from "./lab.ts";
import { gaveData, outcome, type Run } from "./run.ts";
import { skip, some } from "./verdict.ts";

/** Some parsers accept any spelling of a name, or any unambiguous beginning. */
const SPELLS_DRY_RUN = /^(?:no[-_]?)?dr(?:y[-_]?(?:r|ru|run)?)?$/i;

export interface Variation extends Conditions {
  /** `json` unless given. */
  mode?: Run["mode"];
  /** Added, in place of any that the example has of the same names. */
  flags?: string[];
  /** In place of the example's arguments. */
  args?: readonly string[];
}

export interface Setting {
  lab: Lab;
  jsonFlag: readonly string[];
  /** The caller named another JSON flag or exit codes, so the tool does not claim to follow the contract. */
  foreign: boolean;
  /** What the caller says that a foreign tool's exit codes mean. */
  exits: Map<number, string>;
  effects: boolean;
}

/** Shares the result of a probe among the rules that need it. */
export function shared<Key extends object, T>(probe: (key: Key) => Promise<T>): (key: Key) => Promise<T> {
  const results = new WeakMap<Key, Promise<T>>();
  return (key) => {
    const result = results.get(key) ?? probe(key);
    results.set(key, result);
    return result;
  };
}

/** One example of a command, or the whole command line of a tool that has no manifest. */
export class Example {
  readonly subject: Subject;
  readonly args: readonly string[];
  readonly #runs = new Map<string, Promise<Run>>();

  constructor(subject: Subject, args: readonly string[]) {
    this.subject = subject;
    this.args = args;
  }

  get reading(): Reading {
    const { command } = this.subject;
    return command ? readArguments(this.args, command) : { values: [], input: undefined };
  }

  /** The plain run in a format, made once. */
  plain(mode: Run["mode"] = "json"): Promise<Run> {
    const run = this.#runs.get(mode) ?? this.run({ mode, watch: mode === "json" });
    this.#runs.set(mode, run);
    return run;
  }

  /** Every run of a command goes through here, which is what keeps effects from happening unasked. */
  async run({ mode = "json", flags = [], args = this.args, ...conditions }: Variation): Promise<Run> {
    const { real } = conditions;
    const { setting, command, operation, hasEffects } = this.subject;
    if (real && !setting.effects) skip("It needs --effects.");
    // Some parsers would read a word that follows `--dry-run` as its value.
    const text = hasEffects ? ["--format", "text"] : [];
    const format = { text, json: setting.jsonFlag, ndjson: ["--format", "ndjson"] }[mode];
    const added = new Set(flags.map(nameOf));
    const own = withoutFlags(args, (name) => added.has(name));
    // The checker's flags go first, where neither `--` nor a flag that lacks its value can swallow them.
    const safety = hasEffects && !real ? ["--dry-run"] : [];
    const words = [
      ...(command?.path ?? []),
      ...safety,
      ...(added.has("json") || added.has("format") ? [] : format),
      ...flags,
      ...own,
    ];
    return setting.lab.run(operation, mode, words, { ...conditions, hasEffects });
  }
}

/** One command under examination. */
export class Subject {
  readonly setting: Setting;
  readonly operation: string;
  readonly command: CommandManifest | undefined;
  readonly hasEffects: boolean;
  readonly examples: Example[];

  constructor(setting: Setting, operation: string, command: CommandManifest | undefined, examples: string[][]) {
    this.setting = setting;
    this.operation = operation;
    this.command = command;
    this.hasEffects = command !== undefined && command.effect !== "read";
    const distinct = new Map(
      examples.map((args) => this.#withoutControls(args)).map((args) => [JSON.stringify(args), args]),
    );
    this.examples = [...distinct.values()].map((args) => new Example(this, args));
  }

  /** It takes another program's command line, and may pass that program's answer on as its own. */
  get runsCommands(): boolean {
    return flagsOf(this.command?.input ?? {}).some(({ schema }) => schema["x-command"]);
  }

  get manifest(): CommandManifest {
    return this.command ?? skip("The tool has no manifest.");
  }

  /** The examples that ended by themselves, whether they succeeded or not. */
  async finished(): Promise<[Example, ...Example[]]> {
    const runs = await Promise.all(some(this.examples, "The command has no example.").map((one) => one.plain()));
    const finished = this.examples.filter((_, index) => !runs[index]?.stopped);
    return some(finished, "No example ran to its end.");
  }

  async successes(): Promise<[Example, ...Example[]]> {
    const finished = await this.finished();
    const runs = await Promise.all(finished.map((example) => example.plain()));
    const successes = finished.filter((_, index) => gaveData(runs[index] as Run));
    const [run] = runs as [Run];
    return some(successes, `No example succeeded: the first ${outcome(run)}.${this.#adviceOn(run)}`);
  }

  #adviceOn({ code, exitCode }: Run): string {
    const { lab, foreign } = this.setting;
    if (foreign) return ` If that is a success, say so with --exit ${exitCode}=ok.`;
    if (code === "SANDBOX_UNAVAILABLE" && lab.settings.sandbox) return " Its own sandbox needs --unconfined.";
    return this.hasEffects && lab.isSealed ? " If it needs the network, add --network." : "";
  }

  /** The example for probes that need only one: a successful one if there is any. */
  async lead(): Promise<Example> {
    const [example] = await this.successes().catch(() => this.finished());
    return example;
  }

  /** The checker chooses the format, the version and whether effects happen, whatever the example says. */
  #withoutControls(args: string[]): string[] {
    const dryRun = this.command && flagsOf(this.command.input).find((flag) => flag.name === "dry-run");
    const aliases = dryRun?.schema["x-aliases"] ?? [];
    const controlsEffects = (name: string): boolean =>
      /^(?:yes|expect-plan|operation-id)$/.test(name) ||
      aliases.includes(name.replace(/^no-/, "")) ||
      SPELLS_DRY_RUN.test(name);
    return withoutFlags(
      args,
      (name) =>
        /^(?:format|json|quiet|debug|fields|schema-version|max-output)$/.test(name) ||
        (name === "output" && this.command?.content !== undefined) ||
        (this.hasEffects && controlsEffects(name)),
    );
  }
}
