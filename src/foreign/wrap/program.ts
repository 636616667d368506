// One command of an adapter: its inputs, and how a call's values become a command line and its surroundings.

import { existsSync, realpathSync } from "node:fs";
import type { ErrorDeclaration } from "../../foundations/contract/exit-codes.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { withHome } from "../../foundations/disk/user-folders.ts";
import { hiddenPaths } from "../../foundations/sandbox/view.ts";
import { type JsonSchema, jsonSchema } from "../../index.ts";
import type { Adapter, AdapterCommand, Exits, Word } from "./adapter.ts";
import { type CommandLine, commandLineOf } from "./command-line.ts";
import { PROGRAM_ERRORS, type ProgramContext } from "./errors.ts";
import { type EndingRule, errorsOf, rulesOf } from "./exits.ts";
import type { Setting } from "./launch.ts";
import { formatOf } from "./parsers.ts";
import type { Place } from "./place.ts";
import { narrowing, REACH_ERRORS, REACH_NAMES } from "./reach.ts";
import { readAll } from "./reader.ts";
import { schemaOf } from "./shapes.ts";
import {
  filled,
  filledEach,
  givenValue,
  type Names,
  type Template,
  templateOf,
  type Values,
  withoutNul,
} from "./template.ts";

/** What a program needs to reach the network at all, behind a proxy or a private certificate authority. */
const NETWORK_VARIABLES = `HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS`.split(/\s+/);

type Look = (setting: Setting, ctx: ProgramContext) => Promise<string[]>;

export class Program {
  readonly command: AdapterCommand;
  readonly place: Place;
  readonly inputs: Names;
  readonly line: CommandLine;
  readonly rules: EndingRule[];
  readonly #adapter: Adapter;
  readonly #root: Place;
  readonly #input: JsonSchema;
  readonly #known: Names;
  readonly #env: [string, Template][];
  readonly #stdin: Template | undefined;
  readonly #lookups = new Map<string, Look>();
  readonly #reach: { template: Template; lookups: Map<string, Look>; escapes: [string, RegExp][] } | undefined;
  /** Every rule that may end one of its runs. */
  readonly #allRules: EndingRule[] = [];

  constructor(adapter: Adapter, name: string, root: Place) {
    const command = adapter.commands[name] as AdapterCommand;
    const place = root.at("commands", name);
    this.command = command;
    this.place = place;
    this.#adapter = adapter;
    this.#root = root;
    this.#input = schemaOf(command.input ?? {}, place.at("input"), "input");
    const marked = Object.entries<JsonSchema>(this.#input.properties ?? {}).map(([input, schema]) => {
      const { secret, path } = (command.flags?.[input] ?? {}) as { secret?: boolean; path?: boolean };
      return [input, { ...schema, ...(secret && { "x-secret": true }), ...(path && { "x-path": true }) }];
    });
    this.inputs = Object.fromEntries(marked);
    const lookups = Object.keys(adapter.lookups ?? {}).map((lookup) => [lookup, { type: "array" }]);
    const reach = command.reach ?? adapter.reach;
    this.#known = { ...(reach && REACH_NAMES), ...Object.fromEntries(lookups), ...this.inputs };
    if (reach) {
      const template = templateOf(reach, this.#known, (command.reach ? place : root).at("reach"));
      const escapes = Object.entries(command.escapes ?? {}).map(([input, pattern]): [string, RegExp] => [
        input,
        place.at("escapes", input).attempt(() => new RegExp(pattern)),
      ]);
      // Its lookups are kept apart, because only a call from a gateway needs them.
      this.#reach = { template, escapes, lookups: new Map() };
      this.#noteLookups(template.names, this.#reach.lookups);
    }
    this.rules = this.rulesOf(command.exit, place);
    this.line = this.lineOf(command.run, place.at("run"));
    const variables = (env: AdapterCommand["env"], at: Place): [string, Template][] =>
      Object.entries(env ?? {}).map(([key, value]) => [key, this.templateOf(value, at.at("env", key))]);
    this.#env = [...variables(adapter.env, root), ...variables(command.env, place)];
    this.#stdin = command.stdin === undefined ? undefined : this.templateOf(command.stdin, place.at("stdin"));
  }

  /** The rules of a command line, and then the adapter's. */
  rulesOf(exits: Exits | undefined, place: Place): EndingRule[] {
    const rules = [...rulesOf(exits, place.at("exit")), ...rulesOf(this.#adapter.exit, this.#root.at("exit"))];
    this.#allRules.push(...rules);
    return rules;
  }

  lineOf(words: Word[], place: Place): CommandLine {
    const line = commandLineOf(words, this.#known, this.command.endOfOptions ?? this.#adapter.endOfOptions, place);
    this.#noteLookups(line.names);
    return line;
  }

  templateOf(value: string | number | boolean, place: Place): Template {
    const template = templateOf(place.text(value), this.#known, place);
    this.#noteLookups(template.names);
    return template;
  }

  /** What every kind of command declares alike. */
  declaration(): { summary: string; errors: Record<string, ErrorDeclaration> } & Record<string, unknown> {
    const { summary, description, positional, flags, examples, timeout } = this.command;
    const errors = { ...PROGRAM_ERRORS, ...(this.#reach && REACH_ERRORS), ...errorsOf(this.#allRules) };
    return { summary, description, positional, flags, examples, timeout, errors, input: jsonSchema(this.#input) };
  }

  /** Begins a call. It gives the input, with the values of the lookups that the command uses. */
  async valuesOf(input: Values, ctx: ProgramContext): Promise<Values> {
    this.#warnOfHidden(input, ctx);
    const values = await this.#lookUp(this.#lookups, input, ctx);
    if (!this.#reach) return values;
    const { template, lookups, escapes } = this.#reach;
    const find = async (): Promise<string> => filledEach(template, await this.#lookUp(lookups, values, ctx))[0] ?? ".";
    const canNarrow = this.line.names.includes("served");
    return { ...(await narrowing({ find, canNarrow, escapes }, input, ctx)), ...values };
  }

  async #lookUp(lookups: Map<string, Look>, known: Values, ctx: ProgramContext): Promise<Values> {
    const values = { ...known };
    const setting = { ...this.settingOf(known, ctx), input: undefined };
    for (const [name, look] of lookups) values[name] = await look(setting, ctx);
    return values;
  }

  settingOf(values: Values, { env: given }: ProgramContext): Setting {
    const { network, sockets, credentials = [] } = { ...this.#adapter, ...this.command };
    const passed = [...(this.#adapter.pass ?? []), ...(this.command.pass ?? []), ...(network ? NETWORK_VARIABLES : [])];
    const isPassed = (name: string): boolean =>
      /^[A-Za-z_]\w*$/.test(name) &&
      passed.some((pattern) => (pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
    const env = Object.fromEntries(Object.entries(given).filter(([name]) => isPassed(name)));
    for (const [name, template] of this.#env) {
      const value = filled(template, values);
      if (value !== undefined) env[name] = withoutNul(value, template);
    }
    const shown = credentials.map((path) => withHome(path, given));
    return { env, network, sockets, shown, input: this.#stdin && filled(this.#stdin, values) };
  }

  #noteLookups(names: readonly string[], lookups: Map<string, Look> = this.#lookups): void {
    for (const name of names) {
      const lookup = Object.hasOwn(this.inputs, name) ? undefined : this.#adapter.lookups?.[name];
      if (!lookup || lookups.has(name)) continue;
      const place = this.#root.at("lookups", name);
      const argv = commandLineOf(lookup.run, {}, undefined, place.at("run")).expand({});
      const pattern = place.at("match").attempt(() => new RegExp(lookup.match ?? ".*", "s"));
      const refine = (record: unknown): unknown[] => pattern.exec((record as { line: string }).line)?.slice(-1) ?? [];
      const reader = {
        format: formatOf("lines", place),
        rules: this.rulesOf(lookup.exit, place),
        refine,
        strict: true,
      };
      lookups.set(name, (setting, ctx) => readAll(reader, argv, setting, ctx) as Promise<string[]>);
    }
  }

  /** The sandbox shows credential stores as empty, which must not pass for the truth. */
  #warnOfHidden(input: Values, ctx: ProgramContext): void {
    const names = Object.keys(this.inputs).filter((name) => this.inputs[name]?.["x-path"]);
    const given = names.flatMap((name) => (givenValue(input, name) ?? []) as string | string[]);
    const paths = given.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
    if (paths.length === 0) return;
    const overlaps = (hidden: string): boolean =>
      paths.some((path) => isWithin(hidden, path) || isWithin(path, hidden));
    const hidden = hiddenPaths(ctx.env, ctx.stateFolders, this.settingOf(input, ctx).shown).filter(overlaps);
    if (hidden.length === 0) return;
    const message = "The sandbox hides these from the program, because they hold secrets or state: {paths}";
    ctx.warn("FILES_HIDDEN", ctx.t(message, { paths: hidden.join(", ") }));
  }
}
