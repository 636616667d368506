import { LIMITS } from "../contract/limits.ts";
import { hasFields, isRecord, MISMATCH, refuse, refuseDepth, refuseNumber, refuseType, under } from "./fault.ts";
import { compilePattern, literal, Program, rulesOf } from "./program.ts";
import { type ArrayForm, discriminator, type Form, type Literal, type ObjectForm, type Shape } from "./shape.ts";

// Generates the code that checks a value against a shape: the validator, and with an `Output`, the writer.
// Each function takes the value `v`, the sink `o`, the position `p` and the depth `d`, and returns the next position or
// a refusal (see fault.ts).

/** Statements that write and advance `p`. */
export interface Output {
  text(constant: string): string;
  literal(value: Literal): string;
  /** A comma, a name and a colon. */
  key(name: string): string;
  /** Writes the variable `x`. Only "any" can refuse, which it does by making `p` negative. */
  value(kind: "string" | "number" | "any", x: string): string;
  /** Ends a container that began at `s` and wrote a comma before each member, by replacing the first comma. */
  close(brackets: "[]" | "{}"): string;
}

const NO_OUTPUT: Output = { text: () => "", literal: () => "", key: () => "", value: () => "", close: () => "" };
const NAMES = { string: "a string", number: "a number", integer: "an integer", boolean: "true or false" };
const FEW_LITERALS = 16;
const ENTER = `if(d++>=${LIMITS.outputDepth})return refuseDepth();const s=p;let x;`;

/** The statement that gives up with a refusal. */
type Fail = (refusal: string) => string;
const failHere: Fail = (refusal) => `return ${refusal};`;
const failUnder =
  (step: string): Fail =>
  (refusal) =>
    `return under(${step},${refusal});`;

/** The forms' indexes, from the one that keeps most of the value's keys: a narrower match would drop declared data. */
function byFit(forms: ObjectForm[], value: Record<string, unknown>): number[] {
  const kept = forms.map((form) =>
    form.rest?.length ? Object.keys(value).length : form.fields.filter(({ name }) => value[name] !== undefined).length,
  );
  return [...kept.keys()].sort((left, right) => (kept[right] as number) - (kept[left] as number));
}

function describe(shape: Shape): string {
  const names = shape.flatMap((form) => {
    if (form.kind === "literal") return form.values.map(literal);
    return form.kind in NAMES ? NAMES[form.kind as keyof typeof NAMES] : `an ${form.kind}`;
  });
  const distinct = [...new Set(names)];
  return distinct.slice(0, FEW_LITERALS).join(" or ") + (distinct.length > FEW_LITERALS ? " or …" : "");
}

const member = (name: string): string =>
  name in Object.prototype
    ? `(Object.hasOwn(v,${literal(name)})?v[${literal(name)}]:undefined)`
    : `v[${literal(name)}]`;

export function compileWalker<T>(
  root: Shape,
  main: (walkRoot: string) => string,
  options: { output?: Output; runtime?: Record<string, unknown>; countsUnits?: boolean } = {},
): T {
  const program = new Program();
  const output = options.output ?? NO_OUTPUT;
  const define = (subject: object, body: () => string): string => program.define(subject, "v,o,p,d", body);
  const call = (name: string, x: string, fail: Fail): string => `if((p=${name}(${x},o,p,d))<0)${fail("p")}`;

  /** Checks and writes the variable `x`. */
  function walk(shape: Shape, x: string, fail: Fail): string {
    if (shape.length === 0) return fail('refuse("is not allowed")');
    const loose = shape.find((form) => form.kind === "secret") ?? (shape.length === 1 ? shape[0] : undefined);
    if (loose?.kind === "secret" || loose?.kind === "any") {
      const missing = `if(${x}===undefined)${fail('refuse("is missing")')}`;
      const isNull = shape.length > 1 ? `if(${x}===null){${output.literal(null)}}else` : "";
      return `${missing}${isNull}{${accept(loose, x, fail)}}`;
    }
    const groups = new Map<string, Shape>();
    const literals: Literal[] = [];
    for (const form of shape) {
      const type = form.kind === "integer" ? "number" : form.kind;
      if (form.kind === "literal") literals.push(...form.values);
      else groups.set(type, [...(groups.get(type) ?? []), form]);
    }
    const cases = matchLiterals(literals, x);
    for (const [type, forms] of groups) {
      // A typed alternative may refuse what an untyped one accepts.
      const rivals = type === "any" ? forms.slice(0, 1) : [...forms, ...(groups.get("any") ?? [])];
      const body = rivals.length === 1 ? accept(forms[0] as Form, x, fail) : call(choose(rivals), x, fail);
      cases[type === "any" ? "push" : "unshift"](`if(${typeTest(forms, x, literals)}){${body}}`);
    }
    const expected = describe(shape);
    const isListed = groups.size === 0 ? `${x}!==undefined?refuse(${literal(`must be ${expected}`)}):` : "";
    return [...cases, fail(`${isListed}refuseType(${literal(expected)},${x})`)].join("else ");
  }

  function matchLiterals(values: Literal[], x: string): string[] {
    if (values.length <= FEW_LITERALS)
      return values.map((value) => `if(${x}===${literal(value)}){${output.literal(value)}}`);
    return [`if(${program.constant(new Set(values))}.has(${x})){${output.value("any", x)}}`];
  }

  function typeTest(forms: Shape, x: string, literals: Literal[]): string {
    const { kind } = forms[0] as Form;
    if (kind === "any") return `${x}!==undefined`;
    if (kind === "array") return `Array.isArray(${x})`;
    if (kind === "object") {
      const isAnchored = (forms as ObjectForm[]).every(
        (form) => !form.rest?.length && form.fields.some((f) => f.required),
      );
      return `typeof ${x}==="object"&&${x}!==null&&(${x}.constructor===Object||${isAnchored ? "hasFields" : "isRecord"}(${x}))`;
    }
    const type = kind === "integer" ? "number" : kind;
    const isListed = literals.some((value) => typeof value === type);
    return `typeof ${x}==="${type}"${isListed ? `&&!${program.constant(new Set(literals))}.has(${x})` : ""}`;
  }

  /** Checks and writes `x`, which is of the form's JSON type. */
  function accept(form: Form, x: string, fail: Fail): string {
    const rules = rulesOf(program, form, x, options)
      .map(([broken, problem]) => `if(${broken})${fail(`refuse(${literal(problem)})`)}`)
      .join("");
    switch (form.kind) {
      case "string":
        return rules + output.value("string", x);
      case "number":
      case "integer":
        return `if(!(Math.abs(${x})<=${Number.MAX_SAFE_INTEGER}))${fail(`refuseNumber(${x})`)}${rules}${output.value("number", x)}`;
      case "boolean":
        return `if(${x}){${output.literal(true)}}else{${output.literal(false)}}`;
      case "array":
        return (
          rules +
          call(
            define(form, () => array(form)),
            x,
            fail,
          )
        );
      case "object":
        return call(
          define(form, () => object(form)),
          x,
          fail,
        );
      case "secret":
        return output.literal("[redacted]");
      default:
        return `${output.value("any", x)}if(p<0)${fail("p")}`;
    }
  }

  /** A function that picks among forms of one JSON type. */
  function choose(forms: Shape): string {
    return define(forms, () => {
      const each = forms.map((form) => define({}, () => `${accept(form, "v", failHere)}return p`));
      const objects = forms.filter((form) => form.kind === "object");
      const tag = objects.length === forms.length ? discriminator(objects) : undefined;
      if (tag) {
        const cases = tag.values.map((values, index) =>
          values.map((value) => `case ${literal(value)}:return ${each[index]}(v,o,p,d);`).join(""),
        );
        const problem = `must be ${describe([{ kind: "literal", values: tag.values.flat() }])}`;
        return `switch(${member(tag.name)}){${cases.join("")}}return under(${literal(tag.name)},refuse(${literal(problem)}))`;
      }
      const order =
        options.output && objects.length === forms.length
          ? `byFit(${program.constant(objects)},v)`
          : program.constant([...forms.keys()]);
      return `const each=[${each}];for(const i of ${order}){const q=each[i](v,o,p,d);if(q!==${MISMATCH})return q}
        return refuse("fits none of its alternatives")`;
    });
  }

  function array({ prefix, rest }: ArrayForm): string {
    const item = (shape: Shape, index: string): string =>
      `{x=v[${index}];${output.text(",")}${walk(shape, "x", failUnder(index))}}`;
    const head = prefix.map((shape, index) => `if(v.length>${index})${item(shape, `${index}`)}`).join("");
    return `${ENTER}${head}for(let i=${prefix.length};i<v.length;i++)${item(rest, "i")}${output.close("[]")}return p`;
  }

  function object(form: ObjectForm): string {
    const fields = form.fields.map(({ name, shape, required }) => {
      const body = output.key(name) + walk(shape, "x", failUnder(literal(name)));
      return `x=${member(name)};${required ? body : `if(x!==undefined){${body}}`}`;
    });
    return `${ENTER}${fields.join("\n")}${otherMembers(form)}${output.close("{}")}return p`;
  }

  /** A writer drops the members that a closed or silent schema leaves out; a validator refuses those of a closed one. */
  function otherMembers({ fields, patterns, rest, keys }: ObjectForm): string {
    const fail = failUnder("k");
    const write = (shape: Shape): string =>
      `{${output.text(",")}${output.value("string", "k")}${output.text(":")}${walk(shape, "x", fail)}}`;
    const cases = patterns.map(
      ([pattern, shape]) => `if(${program.constant(compilePattern(pattern))}.test(k))${write(shape)}`,
    );
    if (rest && (rest.length > 0 || !options.output)) cases.push(write(rest));
    if (cases.length === 0 && !keys) return "";
    const declared = fields.length > 0 ? `||${program.constant(new Set(fields.map(({ name }) => name)))}.has(k)` : "";
    const isFree = !keys || keys.some((form) => form.kind === "string" && rulesOf(program, form, "k").length === 0);
    const checkKey = isFree
      ? ""
      : `if(${program.constant(compileWalker(keys, (name) => `return ${name}`, { countsUnits: options.countsUnits }))}(k,o,0,0)<0)${fail('refuse("is not an allowed key")')}`;
    return `for(const k of Object.keys(v)){x=v[k];if(x===undefined${declared})continue;${checkKey}${cases.join("else ")}}`;
  }

  const walkRoot = define({}, () => `${walk(root, "v", failHere)}return p`);
  const runtime = { byFit, hasFields, isRecord, refuse, refuseDepth, refuseNumber, refuseType, under };
  return program.link({ ...runtime, ...options.runtime }, main(walkRoot));
}
