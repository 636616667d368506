// The types that let the compiler check `tool.call` against the commands that a tool declares.

import type { CallResult, Command } from "../declaration/model.ts";
import type { CallOptions } from "../run/options.ts";

type Loaded<Branch> = Branch extends () => Promise<infer Module>
  ? Module extends { kind: string }
    ? Module
    : Module extends { default: infer Default }
      ? Default
      : Module
  : Branch;

/** A command, or the branches below a group, a mounted tool or a plain object. */
type Opened<Branch, Node = Loaded<Branch>> = Node extends { kind: "command" }
  ? Node
  : Node extends { kind: "group"; commands: infer Commands }
    ? Commands
    : Node extends { version: string; tree?: infer Tree }
      ? Tree
      : Node;

/** A branch whose names the compiler does not know takes any words. */
type Paths<Branch, Node = Opened<Branch>> = Node extends { kind: "command" }
  ? readonly []
  : unknown extends Node
    ? readonly string[]
    : string extends keyof Node
      ? readonly string[]
      : { [Word in keyof Node & string]: readonly [Word, ...Paths<Node[Word]>] }[keyof Node & string];

type CommandAt<Branch, Path, Node = Opened<Branch>> = Path extends readonly [
  infer Word extends keyof Node,
  ...infer Rest,
]
  ? CommandAt<Node[Word], Rest>
  : [Path, Node] extends [readonly [], { kind: "command" }]
    ? Node
    : Command;

type TypesAt<Tree, Path> = CommandAt<Tree, Path> extends { types?: infer Types } ? NonNullable<Types> : never;
/** Any input may be left out, because a variable or a config file can supply it. */
type InputOf<Types> = Types extends { input: infer Input }
  ? unknown extends Input
    ? Record<string, unknown>
    : Partial<Input> & { dryRun?: boolean }
  : never;
type DataOf<Types> = Types extends { data: infer Data } ? Data : never;

/** Words that are known only at run time are not checked. */
type Checked<Tree, Path extends readonly string[]> = string extends Path[number]
  ? Path
  : Path extends Paths<Tree> | readonly ["operations", string]
    ? Path
    : Paths<Tree>;

export type CallMethod<Tree> = <const Path extends readonly string[]>(
  path: Checked<Tree, Path>,
  input?: NoInfer<InputOf<TypesAt<Tree, Path>>>,
  options?: CallOptions,
) => Promise<CallResult<DataOf<TypesAt<Tree, Path>>>>;
