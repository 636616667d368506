import type { Json } from "../../../foundations/contract/envelope.ts";

export const JSON_TYPES = ["string", "number", "boolean", "null", "array", "object"] as const;
export type JsonType = (typeof JSON_TYPES)[number];
export type Primitive = null | boolean | number | string;

/** One indivisible claim. If it names a type in `on`, it is true of every value of another type. */
export type Claim =
  | { kind: "type"; type: JsonType }
  | { kind: "among"; values: ReadonlySet<Primitive> }
  /** A keyword whose meaning is not known. It is only known to agree with itself. */
  | { kind: "opaque"; on?: JsonType | undefined }
  | { kind: "size"; on: "string" | "array" | "object"; least: number }
  | { kind: "bound"; on: "number"; limit: number; upper: boolean }
  | { kind: "multiple"; on: "number"; of: number }
  | { kind: "pattern"; on: "string"; start: Formula; edges: number[] | undefined }
  | { kind: "format"; on: "string"; sample: string; outline: RegExp }
  | { kind: "items"; on: "array"; from: number; to: number; value: Formula }
  | { kind: "count"; on: "array"; least: number; value: Formula }
  | { kind: "unique"; on: "array" }
  | { kind: "has"; on: "object"; name: string }
  | { kind: "property"; on: "object"; name: string; value: Formula }
  | { kind: "properties"; on: "object"; names: Formula; value: Formula }
  /** The states of a pattern are formulas too, about the rest of a string. */
  | { kind: "character"; accepts: (character: string) => boolean; rest: Formula }
  | { kind: "beginning" };

type Connective =
  { kind: "and"; parts: Formula[] } | { kind: "not"; part: Formula } | { kind: "link"; target: Formula };

/** A set of JSON values. Formulas that are built alike are the same object. */
export type Formula = (Claim | Connective) & { id: number };
export type Of<Kind> = Extract<Formula, { kind: Kind }>;

export class OutOfSteps extends Error {}

export function typeOf(value: Json): JsonType {
  return value === null ? "null" : Array.isArray(value) ? "array" : (typeof value as JsonType);
}

/** Builds formulas, and counts the work done on them. */
export class Logic {
  /** What is left of the allowance. Counting steps instead of time gives the same verdict on every machine. */
  steps = 0;
  readonly #known = new Map<string, Formula>();
  readonly #negations: Formula[] = [];
  #count = 0;
  readonly anything: Formula = this.#number({ kind: "and", parts: [] });
  readonly nothing: Formula = this.not(this.anything);

  spend(steps: number): void {
    this.steps -= steps;
    if (this.steps < 0) throw new OutOfSteps();
  }

  #number(node: Claim | Connective): Formula {
    return Object.assign(node, { id: this.#count++ });
  }

  find(key: string): Formula | undefined {
    return this.#known.get(key);
  }

  /** The one formula that `key` stands for. */
  named(key: string, node: Claim | Connective): Formula {
    let formula = this.#known.get(key);
    if (!formula) {
      this.spend(8);
      formula = this.#number(node);
      this.#known.set(key, formula);
    }
    return formula;
  }

  /** A formula that can be mentioned before it is complete, for recursion. */
  link(): Of<"link"> {
    return this.#number({ kind: "link", target: this.anything }) as Of<"link">;
  }

  not(formula: Formula): Formula {
    if (formula.kind === "not") return formula.part;
    this.#negations[formula.id] ??= this.#number({ kind: "not", part: formula });
    return this.#negations[formula.id] as Formula;
  }

  and(formulas: Iterable<Formula>): Formula {
    const set = new Set<Formula>();
    for (const formula of formulas) for (const part of conjuncts(formula)) set.add(part);
    this.spend(set.size);
    const parts = [...set].sort((a, b) => a.id - b.id);
    if (parts.some((part) => part === this.nothing || (part.kind === "not" && set.has(part.part)))) return this.nothing;
    if (parts.length < 2) return parts[0] ?? this.anything;
    return this.named(parts.map((part) => part.id).join(), { kind: "and", parts });
  }

  or(formulas: readonly Formula[]): Formula {
    return this.not(this.and(formulas.map((formula) => this.not(formula))));
  }

  without(formula: Formula, excluded: Formula): Formula {
    return this.and([formula, this.not(excluded)]);
  }

  implies(condition: Formula, consequence: Formula): Formula {
    return this.not(this.without(condition, consequence));
  }

  type(type: JsonType): Formula {
    return this.named(type, { kind: "type", type });
  }

  among(values: readonly Primitive[]): Formula {
    if (values.length === 0) return this.nothing;
    const spelled = values.map((value) => JSON.stringify(value)).sort();
    return this.named(`among ${spelled}`, { kind: "among", values: new Set(values) });
  }

  opaque(key: string, on?: JsonType): Formula {
    return this.named(`opaque ${key}`, { kind: "opaque", on });
  }

  atLeast(on: "string" | "array" | "object", least: number): Formula {
    return least <= 0 ? this.anything : this.named(`size ${on} ${least}`, { kind: "size", on, least });
  }

  /** The opposite of `claim` for values of one type, and true of all others. */
  deny(on: JsonType, claim: Formula): Formula {
    return this.implies(this.type(on), this.not(claim));
  }

  items(from: number, to: number, value: Formula): Formula {
    if (value === this.anything) return value;
    return this.named(`items ${from} ${to} ${value.id}`, { kind: "items", on: "array", from, to, value });
  }

  has(name: string): Formula {
    return this.named(`has ${name}`, { kind: "has", on: "object", name });
  }

  property(name: string, value: Formula): Formula {
    if (value === this.anything) return value;
    return this.named(`property ${value.id} ${name}`, { kind: "property", on: "object", name, value });
  }

  properties(names: Formula, value: Formula): Formula {
    if (value === this.anything) return value;
    return this.named(`properties ${names.id} ${value.id}`, { kind: "properties", on: "object", names, value });
  }

  exactly(value: Json): Formula {
    if (typeof value !== "object" || value === null) return this.among([value]);
    if (Array.isArray(value)) {
      const items = value.map((item, index) => this.items(index, index + 1, this.exactly(item)));
      const size = [this.atLeast("array", value.length), this.not(this.atLeast("array", value.length + 1))];
      return this.and([this.type("array"), ...size, ...items]);
    }
    return this.and([
      this.type("object"),
      this.properties(this.not(this.among(Object.keys(value))), this.nothing),
      ...Object.entries(value).flatMap(([name, field]) => [this.has(name), this.property(name, this.exactly(field))]),
    ]);
  }
}

export const conjuncts = (formula: Formula): Formula[] => (formula.kind === "and" ? formula.parts : [formula]);
