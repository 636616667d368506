import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { Tail } from "../../build/foundations/process/bytes.js";
import { LineSplitter, textLines } from "../../build/foundations/process/lines.js";

const settings = { seed: 3, numRuns: 400 };
const text = fc.string({
  unit: fc.constantFrom("a", "ñ", "😀", "\u2028", "\r", "\n", "\r\n"),
  maxLength: 60,
  size: "max",
});
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const limit = fc.integer({ min: 1, max: 24 });

function chunksOf(content, lengths) {
  const chunks = [];
  for (let rest = Buffer.from(content); rest.length > 0; rest = rest.subarray(chunks.at(-1).length)) {
    chunks.push(rest.subarray(0, lengths[chunks.length % lengths.length]));
  }
  return chunks;
}

const split = (splitter, chunks) => [...chunks.flatMap((chunk) => splitter.push(chunk)), splitter.rest()];

test("lines do not depend on how the bytes arrive", () => {
  const property = fc.property(text, sizes, (content, lengths) => {
    const lines = split(new LineSplitter(1000, "stop"), chunksOf(content, lengths)).flatMap(textLines);
    assert.deepEqual(lines, content.match(/[^\n]*\n|[^\n]+/g)?.map((line) => line.replace(/\r?\n$/, "")) ?? []);
  });
  fc.assert(property, settings);
});

test("a long line is cut, or stops the lines, at exactly the limit", () => {
  const property = fc.property(text, sizes, limit, (content, lengths, max) => {
    const lines = Buffer.from(content).toString("latin1").split("\n");
    const long = lines.findIndex((line) => line.length > max);
    const expected = {
      cut: lines.map((line) => line.slice(0, max)),
      stop: long < 0 ? lines : [...lines.slice(0, long), ""],
    };
    for (const mode of ["cut", "stop"]) {
      const splitter = new LineSplitter(max, mode);
      const blocks = split(splitter, chunksOf(content, lengths));
      assert.equal(Buffer.concat(blocks).toString("latin1"), expected[mode].join("\n"));
      assert.equal(splitter.overflowed, long >= 0);
    }
  });
  fc.assert(property, settings);
});

test("a tail is the longest run of whole last characters that fits", () => {
  const property = fc.property(text, sizes, limit, (content, lengths, max) => {
    const tail = new Tail(max);
    // The padding is enough for whole chunks to be dropped.
    const whole = "ñ".repeat(3000) + content;
    for (const chunk of chunksOf(whole, lengths)) tail.push(chunk);
    const characters = [...whole].slice(-max);
    while (Buffer.byteLength(characters.join("")) > max) characters.shift();
    assert.equal(tail.text(), characters.join(""));
  });
  fc.assert(property, { ...settings, numRuns: 100 });
});
