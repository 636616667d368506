import type { CommandManifest, JsonSchema, Manifest } from "../../foundations/contract/manifest.ts";
import { holdsMark } from "../../foundations/schema/marks.ts";

type Mark = "x-command" | "x-path" | "x-secret";

type Marks = Partial<Record<Mark, boolean>>;

/** These questions are asked on every call, so the answers are kept. */
const known = new WeakMap<CommandManifest | Manifest, Marks>();

function marksOf(subject: CommandManifest | Manifest): Marks {
  if (!known.has(subject)) known.set(subject, {});
  return known.get(subject) as Marks;
}

/** Whether any of a command's inputs has a mark. */
export function takes(command: CommandManifest, mark: Mark): boolean {
  const marks = marksOf(command);
  marks[mark] ??= holdsMark(command.input, command.input, mark);
  return marks[mark];
}

export function marksPaths(tool: Manifest): boolean {
  const marks = marksOf(tool);
  marks["x-path"] ??= tool.commands.some((command) => takes(command, "x-path"));
  return marks["x-path"];
}

/** An input that no found file may set, such as a server's address, is not a model's or a remote caller's to set either. */
export const isUsersOwn = (property: JsonSchema | undefined): boolean => property?.["x-from-folder"] === false;
