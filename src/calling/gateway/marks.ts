import type { CommandManifest, JsonSchema, Manifest } from "../../foundations/contract/manifest.ts";
import { holdsMark } from "../../foundations/schema/marks.ts";

type Mark = "x-command" | "x-path" | "x-secret";

const known = new WeakMap<CommandManifest, Partial<Record<Mark, boolean>>>();

/** Whether any of a command's inputs has a mark. It is asked on every call, so the answer is kept. */
export function takes(command: CommandManifest, mark: Mark): boolean {
  if (!known.has(command)) known.set(command, {});
  const marks = known.get(command) as Partial<Record<Mark, boolean>>;
  marks[mark] ??= holdsMark(command.input, command.input, mark);
  return marks[mark];
}

export const marksPaths = ({ commands }: Manifest): boolean => commands.some((command) => takes(command, "x-path"));

/** An input that no found file may set, such as a server's address, is not a model's or a remote caller's to set either. */
export const isUsersOwn = (property: JsonSchema | undefined): boolean => property?.["x-from-folder"] === false;
