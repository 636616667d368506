import { randomBytes } from "node:crypto";

/** The same content for every contender: 256 MB in blocks, or a million short lines. */
export function* pieces() {
  if (process.env.PIECES === "lines") for (let n = 0; n < 1_000_000; n++) yield `${n},report-${n}.txt\n`;
  else {
    const block = randomBytes(64_000);
    for (let n = 0; n < 4000; n++) yield block;
  }
}
