// The ways in which a program's output becomes records.
import { JsonError, parseJson } from "../../foundations/codec/parse.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Parse, ParseOptions } from "./adapter.ts";
import type { Place } from "./place.ts";
import { requireRoom } from "./text.ts";

/** Output that is not what the adapter describes. */
export class Unparsed {
  readonly text: string;
  /** Nothing after it can be read. */
  readonly fatal: boolean;

  constructor(text: string, fatal = false) {
    this.text = text;
    this.fatal = fatal;
  }
}

/** Takes the next block of one run's output, and gives the records that it completes. */
export type Parser = (block: string, isLast: boolean) => unknown[] | Promise<unknown[]>;

export interface Format {
  /** Blocks end with this. Without it, the output is one block. */
  separator?: string;
  open(program: string): Parser | Promise<Parser>;
}

function piecesOf(block: string, separator: string | RegExp): string[] {
  const pieces = block.split(separator);
  if (pieces.at(-1) === "") pieces.pop();
  return pieces;
}

function json(text: string, isWhole: boolean): unknown[] {
  if (text.trim() === "") return [];
  try {
    return [parseJson(Buffer.from(text), LIMITS.outputDepth)];
  } catch (error) {
    if (error instanceof JsonError) return [new Unparsed(`(${error.message}) ${text}`, isWhole)];
    throw error;
  }
}

const byPiece = (separator: string, parse: (piece: string) => unknown[]): Format => ({
  separator,
  open: () => (block) => piecesOf(block, separator === "\n" ? /\r?\n/ : separator).flatMap(parse),
});

/** A record runs from one piece that matches `start` to the next. */
function fromStart(start: RegExp, separator: string, parse: (text: string) => unknown[]): Format {
  return {
    separator,
    open(program) {
      let unfinished = "";
      return (block, isLast) => {
        const texts: string[] = [];
        for (const piece of piecesOf(block, separator)) {
          if (start.test(piece)) {
            texts.push(unfinished);
            unfinished = "";
          }
          unfinished += piece + separator;
        }
        requireRoom(unfinished.length, program);
        return (isLast ? [...texts, unfinished] : texts).flatMap(parse);
      };
    },
  };
}

/** Each pattern that matches adds its named groups to the record. */
function matcher(patterns: RegExp[]): (text: string) => unknown[] {
  return (text) => {
    const matches = patterns.map((pattern) => pattern.exec(text)).filter((match) => match !== null);
    if (matches.length === 0) return text.trim() === "" ? [] : [new Unparsed(text)];
    const groups = matches.flatMap((match) => Object.entries(match.groups ?? {}));
    return [Object.fromEntries(groups.filter(([, found]) => found !== undefined))];
  };
}

const csv = (options: ParseOptions["csv"]): Format => ({
  separator: "\n",
  open: async () => (await import("./csv.ts")).csvParser(options, (reason) => new Unparsed(reason, true)),
});

function patternOf(source: string, place: Place): RegExp {
  if (!/\(\?<\w/.test(source)) throw place.mistake("{place}: name the fields of the pattern, as in (?<path>.+).");
  return place.attempt(() => new RegExp(source, "s"));
}

export function formatOf(parse: Parse, place: Place): Format {
  if (parse === "text") return { open: () => (text) => [{ text }] };
  if (parse === "json") return { open: () => (text) => json(text, true) };
  if (parse === "ndjson") return byPiece("\n", (line) => json(line, false));
  if (parse === "csv") return csv({});
  const options = parse === "lines" ? {} : parse;
  if (options.csv) return csv(options.csv);
  const { regex, start, separator = "\n" } = options;
  const patterns = [regex ?? []].flat().map((source, index) => patternOf(source, place.at("regex", index)));
  const record = regex ? matcher(patterns) : (line: string) => (start && line === "" ? [] : [{ line }]);
  if (start === undefined) return byPiece(separator, record);
  const startPattern = place.at("start").attempt(() => new RegExp(start, "s"));
  return fromStart(startPattern, separator, record);
}
