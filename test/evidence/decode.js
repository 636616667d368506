// Reads evidence back into data, from its notation alone. It shares no code with the writer.
import assert from "node:assert/strict";
import { win32 } from "node:path";

const ABSENT = Symbol("absent");
const ESCAPES = { n: "\n", r: "\r", t: "\t" };
const fileName = (path) => path.split(/[\\/]/).at(-1);
const extension = (path) => (fileName(path) === ".." ? "." : win32.extname(`/${fileName(path)}`));
const FUNCTIONS = {
  "extension (with the dot)": extension,
  "lower-case extension (with the dot)": (path) => extension(path).toLowerCase(),
  "extension (without the dot)": (path) => extension(path).slice(1),
  "file name": fileName,
};

function put(object, [key, ...rest], value) {
  if (value === ABSENT) return;
  if (!Object.hasOwn(object, key)) {
    Object.defineProperty(object, key, { value: rest.length ? {} : value, enumerable: true, writable: true });
  }
  if (rest.length) put(object[key], rest, value);
}

class Reader {
  at = 0;
  constructor(text) {
    this.text = text;
  }

  take(pattern) {
    const sticky = new RegExp(pattern, "y");
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.text);
    if (match) this.at = sticky.lastIndex;
    return match;
  }

  sees(pattern) {
    return this.take(`(?=${pattern})`) !== null;
  }

  expect(pattern) {
    return this.take(pattern) ?? assert.fail(`Expected ${pattern} at ${this.text.slice(this.at, this.at + 80)}`);
  }

  separated(separator, read) {
    const values = [read()];
    while (this.take(separator)) values.push(read());
    return values;
  }

  string() {
    return this.expect(STRING)[0]
      .slice(1, -1)
      .replace(/\\(?:u\{(\w+)\}|u(\w{4})|(.))/g, (_, long, short, other) =>
        other ? (ESCAPES[other] ?? other) : String.fromCodePoint(Number.parseInt(long ?? short, 16)),
      );
  }

  key() {
    return this.take(/\w+/)?.[0] ?? this.string();
  }

  column() {
    return JSON.stringify(this.separated(/\./, () => this.key()));
  }

  value() {
    if (this.take(/absent/)) return ABSENT;
    if (this.take(/\[\]/)) return [];
    if (this.take(/\{\}/)) return {};
    if (this.take(/\[/)) {
      const items = this.separated(/,/, () => this.value());
      return this.expect(/\]/) && items;
    }
    if (this.take(/\{/)) {
      const fields = this.separated(/,/, () => [this.key(), this.expect(/:/) && this.value()]);
      return this.expect(/\}/) && Object.fromEntries(fields);
    }
    return this.sees(`["']`) ? this.string() : JSON.parse(this.expect(/[\w.+-]+/)[0]);
  }

  /** One part of a rule, as a function of the row's own cells and of its finished columns. */
  term() {
    const call = this.take(`(${Object.keys(FUNCTIONS).join("|").replace(/[()]/g, "\\$&")}) of `);
    if (call) {
      const source = this.column();
      return (_, finished) => FUNCTIONS[call[1]](finished(source));
    }
    const start = this.at;
    if (this.sees(COLUMN)) {
      const name = this.column();
      const written = this.text.slice(start, this.at);
      if (this.names.has(written) || written.endsWith(".folder")) return (own) => own(name);
      this.at = start;
    }
    const constant = this.value();
    return () => constant;
  }

  table(count, isRecords) {
    const rules = new Map();
    const assignment = () => [this.column(), this.expect(/=/) && this.value()];
    const columns = isRecords ? this.separated(/,/, () => this.column()) : ['["value"]'];
    this.expect(/\n/);
    while (this.take(/ +(?! |each heading gives)/)) {
      const isFull = this.take(/full (?!=)/);
      const start = this.at;
      const name = this.column();
      this.names = new Set(isFull ? [this.text.slice(start, this.at)] : []);
      this.expect(/ = /);
      rules.set(
        name,
        this.separated(/ \+ /, () => this.term()),
      );
      this.expect(/( unless given)?\n/);
    }
    this.take(/ +each heading gives .* for the rows down to the next heading\n/);
    const cells = new Map();
    return Array.from({ length: count }, () => {
      if (this.sees(`${COLUMN}=`)) {
        cells.clear();
        for (const [name, value] of this.separated(/,/, assignment)) cells.set(name, value);
        this.expect(/:\n/);
      }
      for (const [index, name] of columns.entries()) {
        cells.set(name, this.expect(index > 0 ? "," : "") && this.value());
      }
      const given = new Map(this.take(/,/) ? this.separated(/,/, assignment) : []);
      this.expect(/\n/);
      const parts = new Set();
      const finished = (name) => {
        if (given.has(name)) return given.get(name);
        const own = (part) => {
          if (part !== name) parts.add(part);
          return cells.get(part);
        };
        const values = rules.get(name)?.map((term) => term(own, finished)) ?? [cells.get(name)];
        return values.length === 1 ? values[0] : values.join("");
      };
      const values = [...new Set([...rules.keys(), ...cells.keys()])].map((name) => [name, finished(name)]);
      const row = {};
      for (const [name, value] of values) if (!parts.has(name)) put(row, JSON.parse(name), value);
      return isRecords ? row : row.value;
    });
  }

  block(indent) {
    if (this.take(/\n/)) {
      const fields = [];
      while (this.take(`${indent} (?! )`)) fields.push([this.key(), this.expect(/:/) && this.block(`${indent} `)]);
      return Object.fromEntries(fields);
    }
    const table = this.take(/ (\d+) (rows of |values)/);
    if (table) return this.table(Number(table[1]), table[2] !== "values");
    const value = this.expect(/ /) && this.value();
    return this.expect(/\n/) && value;
  }
}

const STRING = String.raw`(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`;
const COLUMN = String.raw`(?:\w+|${STRING})(?:\.(?:\w+|${STRING}))*`;

export function decodeData(text) {
  const reader = new Reader(text.slice(text.indexOf("\ndata:") + "\ndata:".length));
  const data = reader.block("");
  reader.expect(/<\/evidence>$/);
  return data;
}
