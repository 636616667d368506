import type { Json } from "./envelope.ts";
import type { ErrorDeclaration } from "./exit-codes.ts";

export const CONTRACT_VERSION = "1";

/** JSON Schema 2020-12. Only the keywords that Sobre itself reads are spelled out. */
export interface JsonSchema {
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
  type?: string | string[];
  description?: string;
  default?: Json;
  enum?: Json[];
  const?: Json;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
  items?: JsonSchema | boolean;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  allOf?: JsonSchema[];
  deprecated?: boolean;
  "x-trust"?: "trusted";
  "x-secret"?: boolean;
  /** A secret output that the direct caller gets in clear. */
  "x-reveal"?: boolean;
  /**
   * A trailing array that holds a command line to run. It takes what follows `--`. Such a command is never offered to a
   * model.
   */
  "x-command"?: boolean;
  /** The rest describe an input property. Its strings name files or folders. */
  "x-path"?: boolean;
  /** Its flag, without the dashes, when that is not its name in kebab case. */
  "x-long"?: string;
  /** Each use of the flag adds one to its number. */
  "x-count"?: boolean;
  /** Its value when the flag is given without one. */
  "x-implied"?: Json;
  /** The flag takes every word up to the next flag. */
  "x-variadic"?: boolean;
  /** What stands between the values of an array in one word, or between a map's key and its value. */
  "x-separator"?: string;
  /** `true` if a config file that is found in the working folder may always set it, and `false` if it never may. */
  "x-from-folder"?: boolean;
  /** A one-letter alias, without its dash. */
  "x-short"?: string;
  /** Other long names, without their dashes. */
  "x-aliases"?: string[];
  /** The environment variable that supplies it when no flag does. */
  "x-env"?: string;
  "x-hidden"?: boolean;
  /** What to use instead of a deprecated flag. */
  "x-deprecation"?: string;
  /** Input properties that cannot be given with this one. */
  "x-conflicts"?: string[];
  /** Input properties that must be given with this one. */
  "x-needs"?: string[];
  [keyword: string]: unknown;
}

export type Effect = "read" | "write" | "destructive";

export interface Example {
  /** The arguments that follow the command path. */
  args: string[];
  summary?: string;
}

export interface CommandManifest {
  /** Empty for a tool that is a single command. */
  path: string[];
  operation: string;
  schemaVersion: string;
  summary: string;
  effect: Effect;
  input: JsonSchema;
  positional: string[];
  output: JsonSchema;
  item?: JsonSchema;
  errors: Record<string, ErrorDeclaration>;
  examples: Example[];
  description?: string;
  /** Its items are its result: `json` gives one page as `data.items`. */
  list?: boolean;
  /** A list that goes on from a cursor without producing the earlier items again. */
  seeks?: boolean;
  /** Its result is bytes of this type. */
  content?: { mediaType: string };
  /** The command's own fields in the `started` event. */
  started?: JsonSchema;
  /** The fields of each declared warning, by code. */
  warnings?: Record<string, JsonSchema>;
  /** Earlier versions that `--schema-version` can ask for. */
  earlier?: Record<string, { output: JsonSchema; item?: JsonSchema }>;
  /** Other names for the last word of the path. */
  aliases?: string[];
  /** It also runs when the last word of its path is left out. */
  default?: boolean;
  hidden?: boolean;
  /** What to use instead. */
  deprecated?: string;
  /** The deadline when `--timeout` gives none. */
  timeoutMs?: number;
  /** `operations undo` can reverse it. */
  undoable?: boolean;
  /** Fields of the data that a dry run may lack, whole or in part. */
  assigned?: string[];
}

export interface Manifest {
  contract: string;
  name: string;
  version: string;
  commands: CommandManifest[];
  summary?: string;
  /** Summaries of the words that lead to nested commands. */
  groups?: { path: string[]; summary: string }[];
  /** Variables that the tool reads besides those of its inputs' `x-env`. */
  env?: string[];
  /** The JSON file, looked for in the working folder, that supplies defaults unless `--config` names another. */
  config?: string;
  /** Where else that file is looked for: in the folders above, and in the user's config folder. */
  configSearch?: ("parents" | "user")[];
  /** One letter for each standard flag that has a short form, by the flag's name without dashes. */
  shortFlags?: Record<string, string>;
  /** With `--mcp --worker`, the tool stays alive and runs the command lines that it reads from stdin. */
  worker?: boolean;
}
