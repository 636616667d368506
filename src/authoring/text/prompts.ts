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

async function askYesOrNo(text: string, asker: Asker): Promise<boolean | undefined> {
  const { view } = asker;
  const answer = await readLine(`${question(text, asker)} ${view.dim(`[${view.t("y")}/N]`)} `, asker);
  return answer === undefined ? undefined : isYes(answer, view);
}

/** Anything but a clear yes is a no. */
export async function confirm(asker: Asker): Promise<boolean> {
  return (await askYesOrNo(asker.view.t("Apply this plan?"), asker)) ?? false;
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

export async function ask(flag: Flag, asker: Asker): Promise<string | undefined> {
  const { description, "x-secret": hidden = false } = flag.schema;
  const label = description ? `${asker.view.t(description).replace(/\.$/, "")} (${flag.name})` : flag.name;
  if (flag.toggle) return (await askYesOrNo(label, asker))?.toString();
  if (flag.choices && !hidden) return choose(label, flag.choices, asker);
  return (await readLine(`${question(label, asker)}: `, asker, { hidden })) || undefined;
}
