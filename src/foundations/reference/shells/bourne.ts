import { shellWord } from "../shell-words.ts";
import type { CompletionTable, Variables } from "./table.ts";

/** The functions that load a topic's variables and a list of choices, as both bash and zsh read them. */
export function loaders({ prefix, common, topics, choices }: CompletionTable, withNotes: boolean): string {
  const assign = (variables: Variables, operator = "="): string =>
    Object.entries(variables)
      .filter(([name]) => withNotes || !name.endsWith("_notes"))
      .map(([name, values]) => `${name}${operator}(${values.map(shellWord).join(" ")})`)
      .join(" ");
  const cases = (all: Variables[]): string =>
    ["  case $1 in", ...all.map((variables, number) => `    ${number}) ${assign(variables)} ;;`), "  esac"].join("\n");
  return `${prefix}__topic() {
${cases(topics)}
  ${assign(common, "+=")}
}

${prefix}__choices() {
${cases(choices)}
}`;
}
