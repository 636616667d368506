// What a generated client holds, whatever its language.

import ENVELOPE from "../../../../spec/envelope.schema.json" with { type: "json" };
import { declaredVariables } from "../../../calling/client/environment.ts";
import type { CommandManifest, JsonSchema, Manifest } from "../../../foundations/contract/manifest.ts";
import { inputOf } from "../../diff/manifest/outline.ts";
import { dataOf } from "../data-schema.ts";
import { literal, Names, oneLine } from "../spelling.ts";
import { type Classes, type Shape, shapeOf } from "./shapes.ts";

/** A tool's own default deadline gets this much more, so that the tool is the one to report it. */
const DEADLINE_MARGIN_MS = 10_000;
const USUAL_DEADLINE_MS = 60_000;

export interface Method {
  /** The method that gives one envelope, and the one that gives events, in Pascal case. */
  name: string;
  eventsName: string;
  summary: string;
  input: Shape;
  data: Shape;
  item: Shape;
  /** Whether the command can be called without an input. */
  isInputOptional: boolean;
  /** String literals: the command's words, and a manifest of it alone, which `sobre run` holds the answer to. */
  words: string[];
  manifest: string;
  timeoutMs: number;
}

export interface Client {
  /** The tool's name, in Pascal case. */
  name: string;
  classes: Classes;
  methods: Method[];
}

function manifestOf(manifest: Manifest, { earlier: _, ...command }: CommandManifest, env: string[]): string {
  const { contract, name, version } = manifest;
  return literal(JSON.stringify({ contract, name, version, env, commands: [{ ...command, examples: [] }] }));
}

export function clientOf(manifest: Manifest): Client {
  const names = new Names([]);
  const classes: Classes = new Map();
  // A Go struct keeps its fields and its methods under the same names.
  const methodNames = new Names(["Command", "Sobre", "Dir", "Env", "Stderr"]);
  const env = declaredVariables(manifest);
  const { error, meta } = ENVELOPE.properties as Record<string, unknown> as Record<"error" | "meta", JsonSchema>;
  shapeOf(["ToolError"], error, "output", { names, classes, known: new Map() });
  shapeOf(["ToolMeta"], meta, "output", { names, classes, known: new Map() });

  const methods = manifest.commands.map((command): Method => {
    const words = command.path.length > 0 ? command.path : ["run"];
    const declared = { names, classes, known: new Map() };
    const input = shapeOf([...words, "Input"], inputOf(command, {}), "input", declared);
    // The item comes first, so that a page of a list holds the class that its events do.
    const item = shapeOf([...words, "Item"], command.item ?? {}, "output", declared);
    return {
      name: methodNames.take(...words),
      eventsName: methodNames.take(...words, "Events"),
      summary: oneLine(command.summary),
      input: { ...input, nullable: false },
      item,
      data: shapeOf([...words, "Data"], dataOf(command), "output", declared),
      isInputOptional: input.kind !== "class" || !classes.get(input.name)?.some(({ required }) => required),
      words: command.path.map(literal),
      manifest: manifestOf(manifest, command, env),
      timeoutMs: command.timeoutMs ? Math.ceil(command.timeoutMs) + DEADLINE_MARGIN_MS : USUAL_DEADLINE_MS,
    };
  });
  return { name: new Names([]).take(manifest.name), classes, methods };
}
