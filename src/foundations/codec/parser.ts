import { LIMITS } from "../contract/limits.ts";
import { readAny, readKey, readNumber } from "./decode.ts";
import type { Cursor } from "./decode-string.ts";
import { readString } from "./decode-string.ts";
import { literal, Program, rulesOf } from "./program.ts";
import { ANY, type ArrayForm, formsOfKind, type Literal, type ObjectForm, type Shape } from "./shape.ts";

// Generates a parser that checks as it reads. It never backtracks and never explains: at anything that it does not
// expect it gives undefined, and the general path takes over. Each function takes the cursor `c`, the position `p` and
// the depth `d`, and leaves `c.at` after the value. Inside it, `b` is the bytes, `w` their DataView and `n` their length.
// The byte values are ASCII: 10 is a line feed, 32 a space, 34 a quote, 44 a comma, 91 and 93 [ ], and 123 and 125 { }.

/** Gives a value that fits the shape, or undefined. */
export type FastParser = (cursor: Cursor, at: number, depth: number) => unknown;

const FEW_LITERALS = 16;
/** How far into an object to look for the field that tells its form. */
const TAG_SEARCH = 4096;
const SPACES = "while(b[p]===32)p++;";
const ENTER = `if(d++>=${LIMITS.outputDepth})return;const b=c.bytes,w=c.words,n=b.length;let x;p++;${SPACES}`;
const runtime = { readAny, readKey, readNumber, readString };

/** Tests for constant text at `p`, and steps over it. Other spellings of the same JSON do not match. */
function take(text: string): string {
  const bytes = Buffer.from(text);
  const tests = [`p+${bytes.length}<=n`];
  if (bytes.length < 4) tests.push(...Array.from(bytes, (byte, at) => `b[p+${at}]===${byte}`));
  for (let next = 0; bytes.length >= 4 && next < bytes.length; next += 4) {
    const at = Math.min(next, bytes.length - 4);
    tests.push(`w.getInt32(p+${at},true)===${bytes.readInt32LE(at)}`);
  }
  return `(${tests.join("&&")}&&(p+=${bytes.length},true))`;
}

/** Tests for a key and its colon, as JavaScript spells them and as Python does. */
function takeKey(name: string): string {
  const plain = `${literal(name)}:`;
  const ascii = plain.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return plain === ascii ? take(plain) : `(${take(plain)}||${take(ascii)})`;
}

/** Runs `member` for each member of the container that `closer` ends. */
const members = (closer: number, member: string): string =>
  `if(b[p]!==${closer})for(;;){${member}${SPACES}if(b[p]===44){p++;${SPACES}}else if(b[p]===${closer})break;else return}c.at=p+1;`;

const isSpelled = (value: Literal): boolean =>
  typeof value !== "number" && (typeof value !== "string" || value.isWellFormed());

/** With `strips`, it leaves out the keys that an object does not declare, as valibot and zod do. */
export function compileParser(root: Shape, { strips }: { strips: boolean }): FastParser {
  const program = new Program();
  const define = (subject: object, body: () => string): string => program.define(subject, "c,p,d", body);
  const call = (x: string, expression: string): string => `if((${x}=${expression})===undefined)return;p=c.at;`;

  /** Reads a value into the variable `x`. */
  function read(shape: Shape, x: string): string {
    if (shape[0]?.kind === "any") return call(x, "readAny(c,p,d)");
    const literals = shape.flatMap((form): Literal[] =>
      form.kind === "literal" ? form.values : form.kind === "boolean" ? [true, false] : [],
    );
    const spelled = literals.filter(
      (value) => isSpelled(value) && (literals.length <= FEW_LITERALS || typeof value !== "string"),
    );
    const cases = spelled.map((value) => `if(${take(literal(value))})${x}=${literal(value)};`);
    const scalar = (forms: Shape, type: string, test: string, reader: string): void => {
      const listed = literals.filter((value) => typeof value === type);
      const fits = forms.map(
        (form) =>
          rulesOf(program, form, x, true)
            .map(([broken]) => `!(${broken})`)
            .join("&&") || "true",
      );
      if (listed.length > 0) fits.push(`${program.constant(new Set(listed))}.has(${x})`);
      if (fits.length > 0) cases.push(`if(${test}){${call(x, `${reader}(c,p)`)}if(!(${fits.join("||")}))return}`);
    };
    scalar(formsOfKind(shape, "string"), "string", "b[p]===34", "readString");
    scalar(formsOfKind(shape, "number", "integer"), "number", "b[p]<58", "readNumber");
    const container = (opener: number, name: string): string => `if(b[p]===${opener}){${call(x, `${name}(c,p,d)`)}}`;
    const [list] = formsOfKind<ArrayForm>(shape, "array");
    const objects = formsOfKind<ObjectForm>(shape, "object");
    const { tag } = shape;
    if (list) {
      const readList = define(list, () => array(list));
      cases.push(container(91, readList));
    }
    if (objects[0]) cases.push(container(123, tag ? define(tag, () => dispatch(objects, tag)) : object(objects[0])));
    return [...cases, "return;"].join("else ");
  }

  /** Guesses the form from the first thing that looks like its tag. The form checks the tag, so a wrong guess is safe. */
  function dispatch(forms: ObjectForm[], { name, values }: { name: string; values: Literal[][] }): string {
    const cases = values.flatMap((some, index) =>
      some.map((value) => `if(${take(literal(value))})return ${object(forms[index] as ObjectForm)}(c,s,d);`),
    );
    return `const b=c.bytes,w=c.words,n=b.length,s=p,e=Math.min(n,p+${TAG_SEARCH});
      for(p++;p<e&&b[p]!==10;)if(b[p]===34&&${takeKey(name)}){${SPACES}${cases.join("")}return}else p++;`;
  }

  function array(form: ArrayForm): string {
    const head = form.prefix.map((shape, index) => `if(a.length===${index}){${read(shape, "x")}}else `).join("");
    const rules = rulesOf(program, form, "a", true).map(([broken]) => `if(${broken})return;`);
    return `${ENTER}const a=[];${members(93, `${head}{${read(form.rest, "x")}}a.push(x);`)}${rules.join("")}return a`;
  }

  function object(form: ObjectForm): string {
    return define(form, () => {
      const { fields, rest, keys } = form;
      if (fields.some(({ name }) => name === "__proto__")) return "return";
      const known = fields.map(({ name, shape }, index) =>
        isSpelled(name) ? `if(${takeKey(name)}){${SPACES}${read(shape, `v${index}`)}}else ` : "",
      );
      const isDeclared = `${program.constant(new Set(fields.map(({ name }) => name)))}.has(k)`;
      const refusals = [isDeclared, ...(keys ? rulesOf(program, keys, "k", true).map(([broken]) => broken) : [])];
      const other = `{const k=readKey(c,p);if(k===undefined||${refusals.join("||")})return;p=c.at;
        ${read(rest ?? ANY, "x")}${strips && !rest ? "" : "(e??={})[k]=x"}}`;
      const firstOptional = fields.findIndex(({ required }) => !required);
      const fixed = firstOptional < 0 ? fields : fields.slice(0, firstOptional);
      const additions = fields.map(({ name }, i) =>
        i < fixed.length ? "" : `if(v${i}!==undefined)r[${literal(name)}]=v${i};`,
      );
      return `${ENTER}let e${fields.map((_, index) => `,v${index}`).join("")};${members(125, known.join("") + other)}
        ${fields.map(({ required }, index) => (required ? `if(v${index}===undefined)return;` : "")).join("")}
        ${fields.length === 0 ? "return e??{};" : ""}
        const r={${fixed.map(({ name }, index) => `${literal(name)}:v${index}`)}};${additions.join("")}
        return e===undefined?r:Object.assign(r,e)`;
    });
  }

  const name = define(
    {},
    () => `const b=c.bytes,w=c.words,n=b.length;let x;${SPACES}${read(root, "x")}c.at=p;return x`,
  );
  return program.link(runtime, `return ${name}`);
}
