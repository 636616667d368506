import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { failure } from "../../foundations/contract/failure.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import { printable } from "../../foundations/display/colors.ts";
import { visible } from "../../foundations/display/visible.ts";
import { valueText } from "../../foundations/reference/flags.ts";
import type { Host } from "../run/host.ts";
import type { View } from "./view.ts";

interface Asker {
  host: Host;
  view: View;
  signal: AbortSignal;
}

/** One edited line, or nothing at the end of input. */
function readLine(
  prompt: string,
  { host, signal }: Asker,
  { hidden = false, choices = [] }: { hidden?: boolean; choices?: string[] } = {},
): Promise<string | undefined> {
  signal.throwIfAborted();
  const output = new Writable({
    write(chunk: Buffer, _encoding, done) {
      if (!hidden) host.stderr.write(chunk);
      done();
    },
  });
  const reader = createInterface({
    input: host.stdin(),
    output: Object.assign(output, { columns: host.stderr.terminal?.columns || 80 }),
    terminal: true,
    historySize: 0,
    prompt: printable(prompt),
    ...(choices.length > 0 && {
      completer: (typed: string) => [choices.filter((choice) => choice.startsWith(typed)), typed],
    }),
  });
  return new Promise((resolve, reject) => {
    let answer: string | undefined;
    const stop = (reason: unknown): void => {
      reject(reason);
      reader.close();
    };
    const abort = (): void => stop(signal.reason);
    signal.addEventListener("abort", abort);
    // While a line is edited the terminal sends Ctrl-C as a key, not as a signal.
    reader.on("SIGINT", () => stop(failure("CANCELLED", "Cancelled at a question."))).on("error", stop);
    reader.once("line", (line) => {
      answer = line;
      reader.close();
    });
    reader.once("close", () => {
      signal.removeEventListener("abort", abort);
      if (hidden || answer === undefined) host.stderr.write("\n");
      resolve(answer);
    });
    // Echo is off by now, so nothing typed after the prompt appears can show.
    if (hidden) host.stderr.write(printable(prompt));
    reader.prompt();
  });
}

const question = (text: string, { view }: Asker): string => `${view.cyan("?")} ${view.bold(visible(text))}`;

function isYes(answer: string, { t }: View): boolean {
  const typed = answer.trim();
  const same = (word: string): boolean => typed.localeCompare(word, "en", { sensitivity: "base" }) === 0;
  return ["y", "yes", t("y"), t("yes")].some(same);
}

/** Anything but a clear yes is a no. */
export async function confirm(asker: Asker): Promise<boolean> {
  const { view } = asker;
  const answer = await readLine(
    `${question(view.t("Apply this plan?"), asker)} ${view.dim(`[${view.t("y")}/N]`)} `,
    asker,
  );
  return isYes(answer ?? "", view);
}

async function choose(label: string, values: unknown[], asker: Asker): Promise<string | undefined> {
  const { view, host } = asker;
  const texts = values.map(valueText);
  const choices = texts.map(visible);
  // Numbering choices that are numbers themselves would make an answer ambiguous.
  const numbered = !choices.some((choice) => /^\d+$/.test(choice));
  const list = view.table(choices.map((choice, index) => [view.dim(numbered ? `${index + 1}` : "-"), choice]));
  host.stderr.write(printable(`${question(label, asker)}\n${view.indent(list)}\n`));
  for (;;) {
    const answer = (await readLine(`${view.t("Choose one")}: `, asker, { choices }))?.trim();
    if (!answer) return undefined;
    const chosen = texts[choices.indexOf(answer)] ?? (numbered ? texts[Number(answer) - 1] : undefined);
    if (chosen !== undefined) return chosen;
  }
}

/** Nothing typed leaves the input to its default. */
async function askSwitch(label: string, isOn: boolean, asker: Asker): Promise<string | undefined> {
  const { t, dim } = asker.view;
  const keys = isOn ? `[${t("y").toUpperCase()}/n]` : `[${t("y")}/N]`;
  for (;;) {
    const answer = (await readLine(`${question(label, asker)} ${dim(keys)} `, asker))?.trim();
    if (!answer) return answer === undefined ? undefined : `${isOn}`;
    if (isYes(answer, asker.view)) return "true";
    if (/^no?$/i.test(answer)) return "false";
  }
}

/** `problem` is what was wrong with the last answer. */
export async function ask(flag: Flag & { problem?: string }, asker: Asker): Promise<string | undefined> {
  const { view, host } = asker;
  const { description, default: fallback, "x-secret": hidden = false } = flag.schema;
  if (flag.problem) host.stderr.write(printable(`${view.red(visible(flag.problem))}\n`));
  const name = description ? `${view.t(description).replace(/\.$/, "")} (${flag.name})` : flag.name;
  if (flag.toggle) return askSwitch(name, fallback === true, asker);
  const label = fallback === undefined ? name : `${name} [${valueText(fallback)}]`;
  if (flag.choices && !hidden) return choose(label, flag.choices, asker);
  return (await readLine(`${question(label, asker)}: `, asker, { hidden })) || undefined;
}
