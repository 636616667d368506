// A manifest's text inside Markdown, where it must stay text: some agents run a !`command` that they find in a skill.
import { authored } from "./text.ts";

/** Text that starts no link, tag, code, heading or list. */
export const prose = (text: string, longest?: number): string =>
  authored(text, longest)
    .replace(/[\\`[\]<*|$]|(?<!\S)@/g, "\\$&")
    .replace(/^[#>+=~_-]|(?<=^\d+)[.)]/, "\\$&");

/** Text that cannot end the code span or block that it is in. */
export const verbatim = (text: string, longest?: number): string => authored(text, longest).replaceAll("`", "\\u0060");

export const code = (text: string): string => `\`${verbatim(text).replace(/!$/, "\\u0021")}\``;
