// Sorts the words of a command line into flags and arguments. It never fails: its caller reports mistakes.
import { findSpelling, type Grammar, type Spelling, type Takes, takenBy } from "./spellings.ts";

/** A value from the command line. It is the word at `index`, or the end of that word, as in `--name=value`. */
export interface Typed {
  text: string;
  index: number;
}

export interface FlagUse {
  /** As it was typed, without its value. */
  label: string;
  index: number;
  /** Missing for a flag that the command does not have. */
  spelling: Spelling | undefined;
  values: Typed[];
  /** The argument right after a flag that was given no value, which may have been meant as one. */
  before?: Typed | undefined;
}

export interface Words {
  flags: FlagUse[];
  positionals: Typed[];
  /** How many of the positionals stand before `--`. */
  terminatorAt: number;
}

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export const looksLikeNumber = (text: string): boolean => NUMBER.test(text);

export function takenAfter({ role, flag }: Spelling): Takes {
  return role === "negation" ? "nothing" : takenBy(flag);
}

const wantsNextWord = (takes: Takes): boolean => takes !== "nothing" && takes !== "joined value";

/** `-vxf FILE` and `-vxfFILE` are three flags. */
function shortFlags(word: string, index: number, grammar: Grammar): FlagUse[] {
  const uses: FlagUse[] = [];
  for (let at = 1; at < word.length; at++) {
    const label = `-${word[at]}`;
    const spelling = findSpelling(grammar, label);
    const rest = word.slice(at + 1);
    const isLast = !spelling || rest.startsWith("=") || takenAfter(spelling) !== "nothing";
    uses.push({ label, index, spelling, values: isLast && rest ? [{ text: rest.replace(/^=/, ""), index }] : [] });
    if (isLast) break;
  }
  return uses;
}

function longFlag(word: string, index: number, grammar: Grammar): FlagUse {
  const end = word.indexOf("=");
  const label = end < 0 ? word : word.slice(0, end);
  const values = end < 0 ? [] : [{ text: word.slice(end + 1), index }];
  return { label, index, spelling: findSpelling(grammar, label), values };
}

function mostValues(spelling: Spelling | undefined): number {
  const takes = spelling ? takenAfter(spelling) : "nothing";
  if (takes !== "values") return wantsNextWord(takes) ? 1 : 0;
  const { maxItems, prefixItems, items } = (spelling as Spelling).flag.schema;
  const tupleLength = Array.isArray(prefixItems) && !items ? prefixItems.length : undefined;
  return (maxItems as number | undefined) ?? tupleLength ?? Number.POSITIVE_INFINITY;
}

export function readWords(args: readonly string[], grammar: Grammar): Words {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const isFlag = (word: string): boolean =>
    /^-./s.test(word) && (!looksLikeNumber(word) || findSpelling(grammar, word) !== undefined);
  const typedAt = (index: number): Typed => ({ text: args[index] as string, index });
  const isValueAt = (index: number): boolean => index < end && !isFlag(args[index] as string);
  const flags: FlagUse[] = [];
  const positionals: Typed[] = [];
  for (let index = 0; index < end; index++) {
    const word = args[index] as string;
    if (!isFlag(word)) {
      positionals.push(typedAt(index));
      continue;
    }
    const uses = word.startsWith("--") ? [longFlag(word, index, grammar)] : shortFlags(word, index, grammar);
    for (const use of uses) flags.push(use);
    const last = uses.at(-1) as FlagUse;
    if (last.values.length > 0) continue;
    const most = mostValues(last.spelling);
    while (last.values.length < most && isValueAt(index + 1)) last.values.push(typedAt(++index));
    if (last.values.length === 0 && isValueAt(index + 1)) last.before = typedAt(index + 1);
  }
  const terminatorAt = positionals.length;
  for (let index = end + 1; index < args.length; index++) positionals.push(typedAt(index));
  return { flags, positionals, terminatorAt };
}

/** The same command line with the standard flags in their long forms, which every reader of it knows. */
export function withLongStandardFlags(args: readonly string[], { flags }: Words): string[] {
  const isShort = ({ label, spelling }: FlagUse): boolean => spelling?.role === "standard" && !label.startsWith("--");
  const changed = new Set(flags.filter(isShort).map(({ index }) => index));
  const spell = (use: FlagUse): string => {
    const name = isShort(use) ? `--${use.spelling?.flag.name}` : use.label;
    const [value] = use.values;
    return value?.index === use.index ? `${name}=${value.text}` : name;
  };
  const spelled = new Map([...changed].map((index): [number, string[]] => [index, []]));
  for (const use of flags) spelled.get(use.index)?.push(spell(use));
  return args.flatMap((word, index) => spelled.get(index) ?? word);
}
