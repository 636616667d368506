import { LIMITS } from "../contract/limits.ts";
import { hasFields, isRecord, refuse, refuseDepth, refuseNumber, refuseType, under } from "./fault.ts";
import { literal, Program, type Rule, rulesOf } from "./program.ts";
import { MASK } from "./project.ts";
import { type ArrayForm, type Form, formsOfKind, type Literal, type ObjectForm, type Shape } from "./shape.ts";

// Generates the code that checks a value against a shape: the validator, and with an `Output`, the writer.
// Each function takes the value `v`, the sink `o`, the position `p` and the depth `d`, and returns the next position or
// a refusal (see fault.ts).

/** Statements that write and advance `p`. */
export interface OutputCode {
  text(constant: string): string;
  literal(value: Literal): string;
  /** A comma, a name and a colon. */
  key(name: string): string;
  /** Writes the variable `x`. Only "any" can refuse, which it does by making `p` negative. */
  value(kind: "string" | "number" | "any", x: string): string;
  /** Ends a container that began at `s` and wrote a comma before each member, by replacing the first comma. */
  close(brackets: "[]" | "{}"): string;
}

const NO_OUTPUT: OutputCode = { text: () => "", literal: () => "", key: () => "", value: () => "", close: () => "" };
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

export interface WalkerOptions {
  /** With "none", only types and fixed values are checked, since the schema's own library has judged the value. */
  rules: "exact" | "wary" | "none";
  output?: OutputCode;
  runtime?: Record<string, unknown>;
}

export function compileWalker<T>(root: Shape, main: (walkRoot: string) => string, options: WalkerOptions): T {
  const program = new Program();
  const output = options.output ?? NO_OUTPUT;
  const define = (subject: object, body: () => string): string => program.define(subject, "v,o,p,d", body);
  const call = (name: string, x: string, fail: Fail): string => `if((p=${name}(${x},o,p,d))<0)${fail("p")}`;
  const rules = (form: Form, x: string): Rule[] =>
    options.rules === "none" ? [] : rulesOf(program, form, x, options.rules === "wary");

  /** Checks and writes the variable `x`. */
  function walk(shape: Shape, x: string, fail: Fail): string {
    if (shape.length === 0) return fail('refuse("is not allowed")');
    const literals = shape.flatMap((form) => (form.kind === "literal" ? form.values : []));
    const missing = `if(${x}===undefined)${fail('refuse("is missing")')}`;
    if (formsOfKind(shape, "secret").length > 0) {
      const isNull = literals.includes(null) ? `if(${x}===null){${output.literal(null)}}else` : "";
      return `${missing}${isNull}{${output.literal(MASK)}}`;
    }
    if (shape[0]?.kind === "any") return `${missing}${output.value("any", x)}if(p<0)${fail("p")}`;

    const cases: string[] = [];
    const when = (forms: Form[], test: string, write: () => string): void => {
      if (forms.length > 0) cases.push(`if(${test}){${keepsRules(forms, x, fail)}${write()}}`);
    };
    const isUnlisted = (type: string): string =>
      `typeof ${x}==="${type}"${literals.some((value) => typeof value === type) ? `&&!${program.constant(new Set(literals))}.has(${x})` : ""}`;
    const isSafe = `if(!(Math.abs(${x})<=${Number.MAX_SAFE_INTEGER}))${fail(`refuseNumber(${x})`)}`;
    const arrays = formsOfKind<ArrayForm>(shape, "array");
    const objects = formsOfKind<ObjectForm>(shape, "object");
    const isAnchored = objects.every((form) => !form.rest?.length && form.fields.some(({ required }) => required));
    const isObject = `typeof ${x}==="object"&&${x}!==null&&(${x}.constructor===Object||${isAnchored ? "hasFields" : "isRecord"}(${x}))`;

    when(formsOfKind(shape, "string"), isUnlisted("string"), () => output.value("string", x));
    when(formsOfKind(shape, "number", "integer"), isUnlisted("number"), () => isSafe + output.value("number", x));
    when(
      formsOfKind(shape, "boolean"),
      `typeof ${x}==="boolean"`,
      () => `if(${x}){${output.literal(true)}}else{${output.literal(false)}}`,
    );
    when(arrays, `Array.isArray(${x})`, () => call(array(arrays[0] as ArrayForm), x, fail));
    when(objects, isObject, () =>
      call(shape.tag ? byTag(objects, shape.tag) : object(objects[0] as ObjectForm), x, fail),
    );
    const expected = describe(shape);
    const isListed = cases.length === 0 ? `${x}!==undefined?refuse(${literal(`must be ${expected}`)}):` : "";
    const refusal = fail(`${isListed}refuseType(${literal(expected)},${x})`);
    return [...cases, ...matchLiterals(literals, x), refusal].join("else ");
  }

  /** Refuses `x` unless it keeps the rules of one of the forms, which are all of its JSON type. */
  function keepsRules(forms: Form[], x: string, fail: Fail): string {
    const each = forms.map((form) => rules(form, x));
    if (each.some((some) => some.length === 0)) return "";
    const allBroken = each.map((some) => `(${some.map(([broken]) => broken).join("||")})`).join("&&");
    const checks: Rule[] = forms.length === 1 ? each.flat() : [[allBroken, "fits none of its alternatives"]];
    return checks.map(([broken, problem]) => `if(${broken})${fail(`refuse(${literal(problem)})`)}`).join("");
  }

  function matchLiterals(values: Literal[], x: string): string[] {
    if (values.length <= FEW_LITERALS) {
      return values.map((value) => `if(${x}===${literal(value)}){${output.literal(value)}}`);
    }
    return [`if(${program.constant(new Set(values))}.has(${x})){${output.value("any", x)}}`];
  }

  function byTag(forms: ObjectForm[], tag: NonNullable<Shape["tag"]>): string {
    return define(tag, () => {
      const cases = forms.flatMap((form, index) =>
        (tag.values[index] as Literal[]).map((value) => `case ${literal(value)}:return ${object(form)}(v,o,p,d);`),
      );
      const problem = `must be ${describe([{ kind: "literal", values: tag.values.flat() }])}`;
      return `switch(${member(tag.name)}){${cases.join("")}}return under(${literal(tag.name)},refuse(${literal(problem)}))`;
    });
  }

  function array(form: ArrayForm): string {
    return define(form, () => {
      const item = (shape: Shape, index: string): string =>
        `{x=v[${index}];${output.text(",")}${walk(shape, "x", failUnder(index))}}`;
      const head = form.prefix.map((shape, index) => `if(v.length>${index})${item(shape, `${index}`)}`).join("");
      const tail = `for(let i=${form.prefix.length};i<v.length;i++)${item(form.rest, "i")}`;
      return `${ENTER}${head}${tail}${output.close("[]")}return p`;
    });
  }

  function object(form: ObjectForm): string {
    return define(form, () => {
      const fields = form.fields.map(({ name, shape, required }) => {
        const body = output.key(name) + walk(shape, "x", failUnder(literal(name)));
        return `x=${member(name)};${required ? body : `if(x!==undefined){${body}}`}`;
      });
      return `${ENTER}${fields.join("\n")}${otherMembers(form)}${output.close("{}")}return p`;
    });
  }

  /** A writer drops the members that a closed or silent schema leaves out; a validator refuses those of a closed one. */
  function otherMembers({ fields, rest, keys }: ObjectForm): string {
    const isWalked = rest !== undefined && (rest.length > 0 || !options.output);
    if (!isWalked && !keys) return "";
    const fail = failUnder("k");
    const declared = fields.length > 0 ? `||${program.constant(new Set(fields.map(({ name }) => name)))}.has(k)` : "";
    const checkKey = keys ? keepsRules([keys], "k", () => fail('refuse("is not an allowed key")')) : "";
    const write = isWalked
      ? output.text(",") + output.value("string", "k") + output.text(":") + walk(rest, "x", fail)
      : "";
    return `for(const k of Object.keys(v)){x=v[k];if(x===undefined${declared})continue;${checkKey}${write}}`;
  }

  const walkRoot = define({}, () => `${walk(root, "v", failHere)}return p`);
  const runtime = { hasFields, isRecord, refuse, refuseDepth, refuseNumber, refuseType, under };
  return program.link({ ...runtime, ...options.runtime }, main(walkRoot));
}
