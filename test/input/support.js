import assert from "node:assert/strict";
import { json } from "../tool/support.js";

/** Splits at spaces, except inside single quotes. */
export const words = (line) => (line.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^'(.*)'$/, "$1"));

/** Each command line gives that data, or is refused with exit 2 and a message or hint that matches. */
export async function expectEach(app, cases, options) {
  for (const [line, expected, more] of cases) {
    const { data, error, exitCode } = await json(app, words(line), { ...options, ...more });
    if (expected instanceof RegExp) {
      assert.equal(exitCode, 2, `${line} gave ${JSON.stringify(data ?? error)}`);
      assert.match(`${error.message} ${error.hint}`, expected, line);
    } else assert.deepEqual(data ?? error, expected, line);
  }
}

export function standIn(t, folder) {
  const before = process.cwd();
  process.chdir(folder);
  t.after(() => process.chdir(before));
}
