import { Parser } from "csv-parse";
import type { ParseOptions } from "./adapter.ts";

/** Takes blocks of text, and gives the rows that each completes. A syntax error comes last, as the value that `refused` gives. */
export function csvParser(
  { delimiter = ",", columns }: ParseOptions["csv"] = {},
  refused: (reason: string) => unknown,
): (block: string, isLast: boolean) => Promise<unknown[]> {
  const rows: unknown[] = [];
  const parser = new Parser({
    delimiter,
    columns: columns ?? true,
    bom: true,
    record_delimiter: ["\r\n", "\n"],
    skip_empty_lines: true,
    // Otherwise the last of two columns with one name would hide the first.
    group_columns_by_name: true,
    max_record_size: 64 * 2 ** 20,
    on_record: (row: unknown) => void rows.push(row),
  } as ConstructorParameters<typeof Parser>[0]);
  // The same error reaches the callback of `write` or `end`, and is handled there.
  parser.on("error", () => {}).resume();
  return (block, isLast) =>
    new Promise((resolve) => {
      const done = (error?: Error | null): void =>
        resolve([...rows.splice(0), ...(error ? [refused(error.message)] : [])]);
      if (isLast) parser.end(block, done);
      else parser.write(block, done);
    });
}
