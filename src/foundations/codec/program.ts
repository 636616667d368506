import { parsePattern } from "../contract/pattern.ts";
import { SchemaError } from "./errors.ts";
import type { Form, Literal } from "./shape.ts";

/**
 * The only way that anything from a schema is spelled in generated code. JSON is a subset of JavaScript's expressions,
 * so the result is always one literal.
 */
export const literal = (value: Literal): string => JSON.stringify(value);

/** Gathers generated functions, and the values that they share. */
export class Program {
  readonly #names = new Map<object, string>();
  readonly #functions: string[] = [];
  readonly #constants: unknown[] = [];

  constant(value: unknown): string {
    return `c${this.#constants.push(value) - 1}`;
  }

  /** Names the function for `subject`, generating it the first time. The body may call it. */
  define(subject: object, parameters: string, body: () => string): string {
    let name = this.#names.get(subject);
    if (name === undefined) {
      name = `f${this.#names.size}`;
      this.#names.set(subject, name);
      const code = body();
      this.#functions.push(`const ${name}=(function(${parameters}){${code}});`);
    }
    return name;
  }

  /** Runs `main` with the functions, the constants and each member of `runtime` in scope. */
  link<T>(runtime: Record<string, unknown>, main: string): T {
    const constants = this.#constants.map((_, index) => `c${index}=c[${index}],`).join("");
    const source = `"use strict";const ${constants}{${Object.keys(runtime)}}=r;${this.#functions.join("\n")}\n${main}`;
    return new Function("c", "r", source)(this.#constants, runtime);
  }
}

function compilePattern(pattern: string): RegExp {
  const parsed = parsePattern(pattern);
  if (parsed) return parsed;
  throw new SchemaError(`The schema's pattern ${JSON.stringify(pattern)} is not a regular expression.`);
}

function countCodePoints(text: string): number {
  let count = 0;
  for (let index = 0; index < text.length; count++) index += (text.codePointAt(index) as number) > 0xffff ? 2 : 1;
  return count;
}

/** An expression that is true when a rule is broken, and what to say then. */
export type Rule = [broken: string, problem: string];

/**
 * The rules for the variable `x`, which is known to be of the form's JSON type. Libraries differ on whether an emoji is
 * one character or two, and `wary` rules accept only what both counts would.
 */
export function rulesOf(program: Program, form: Form, x: string, wary: boolean): Rule[] {
  if (!("rules" in form) || form.kind === "object") return [];
  const rules: Rule[] = [];
  const bound = (keyword: string, broken: (limit: string) => string, problem: string): void => {
    const limit = form.rules[keyword];
    if (typeof limit === "number" && Number.isFinite(limit)) {
      rules.push([broken(`(${literal(limit)})`), problem.replace("#", `${limit}`)]);
    }
  };
  if (form.kind === "array") {
    bound("minItems", (n) => `${x}.length<${n}`, "must have at least # items");
    bound("maxItems", (n) => `${x}.length>${n}`, "must have at most # items");
  } else if (form.kind === "string") {
    const count = (): string => `${program.constant(countCodePoints)}(${x})`;
    bound("minLength", (n) => `${x}.length<2*${n}&&${count()}<${n}`, "must have at least # characters");
    const tooLong = (n: string): string => `${x}.length>${n}${wary ? "" : `&&${count()}>${n}`}`;
    bound("maxLength", tooLong, "must have at most # characters");
    const { pattern, format } = form.rules;
    if (typeof pattern === "string") {
      const problem =
        typeof format === "string" ? `must match the pattern for "${format}"` : `must match the pattern ${pattern}`;
      rules.push([`!${program.constant(compilePattern(pattern))}.test(${x})`, problem]);
    }
  } else {
    if (form.kind === "integer") rules.push([`!Number.isInteger(${x})`, "must be an integer"]);
    bound("minimum", (n) => `${x}<${n}`, "must be at least #");
    bound("maximum", (n) => `${x}>${n}`, "must be at most #");
    bound("exclusiveMinimum", (n) => `${x}<=${n}`, "must be more than #");
    bound("exclusiveMaximum", (n) => `${x}>=${n}`, "must be less than #");
    if (Number.isInteger(form.rules.multipleOf)) bound("multipleOf", (n) => `${x}%${n}!==0`, "must be a multiple of #");
  }
  return rules;
}
