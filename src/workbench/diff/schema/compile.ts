import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { isObject, type Subschema } from "../../../foundations/schema/keywords.ts";
import { addressOf, targetOf } from "../../../foundations/schema/references.ts";
import { arrayClaims, numberClaims, objectClaims, stringClaims, valueClaims } from "./claims.ts";
import type { Formula, Logic, Of } from "./formula.ts";
import { constraintsOf, IN_PLACE_KEYWORDS, isKnown, isWellFormed, MODERN_KEYWORDS } from "./keywords.ts";
import { exactlyOne } from "./one-of.ts";

/** Turns the schemas of one document into formulas. */
export class Compiler {
  readonly document: Subschema;
  /** `legacy` is draft 07 or earlier. Undefined if the schema does not say, and then both vocabularies count. */
  readonly #draft: "legacy" | "modern" | undefined;
  readonly #logic: Logic;
  readonly #done = new Map<JsonSchema, Formula>();
  readonly #underway = new Map<JsonSchema, Of<"link"> | undefined>();
  #identity: number | undefined;

  constructor(logic: Logic, root: Subschema) {
    this.#logic = logic;
    this.document = root;
    const declared = isObject(root) ? root.$schema : undefined;
    if (typeof declared === "string") this.#draft = /draft-0\d/.test(declared) ? "legacy" : "modern";
  }

  readonly compile = (schema: Subschema): Formula => {
    const logic = this.#logic;
    if (typeof schema === "boolean") return schema ? logic.anything : logic.nothing;
    const done = this.#done.get(schema);
    if (done) return done;
    if (this.#underway.has(schema)) {
      const link = this.#underway.get(schema) ?? logic.link();
      this.#underway.set(schema, link);
      return link;
    }
    this.#underway.set(schema, undefined);
    const formula = this.#translate(schema);
    const link = this.#underway.get(schema);
    if (link) link.target = formula;
    this.#underway.delete(schema);
    this.#done.set(schema, formula);
    return formula;
  };

  /** Equal text means the same thing only if whatever it refers to is equal too. */
  #opaque(part: unknown): Formula {
    const text = JSON.stringify(part);
    this.#logic.spend(text.length >> 4);
    if (!/"\$(ref|dynamicRef|recursiveRef)"/.test(text)) return this.#logic.opaque(`${this.#draft} ${text}`);
    this.#identity ??= this.#logic.opaque(`document ${JSON.stringify(this.document)}`).id;
    return this.#logic.opaque(`in ${this.#identity} ${text}`);
  }

  #translate(schema: JsonSchema): Formula {
    if (!isObject(schema) || !isWellFormed(schema)) return this.#opaque([schema]);
    const logic = this.#logic;
    const keywords = constraintsOf(schema);
    const constraints = (): JsonSchema => Object.fromEntries(keywords.map((keyword) => [keyword, schema[keyword]]));
    const draft = this.#draft;
    const ofOtherDraft =
      draft === "legacy"
        ? keywords.some((keyword) => MODERN_KEYWORDS.has(keyword))
        : draft === "modern" && keywords.includes("dependencies");
    // Some validators honour another draft's keywords and some ignore them, and that changes what their siblings mean.
    if (ofOtherDraft) return this.#opaque(constraints());

    // With nothing else to evaluate members, `unevaluated…` means `additional…`.
    const isAlone = !IN_PLACE_KEYWORDS.some((keyword) => keyword in schema) && !("contains" in schema);
    const { unevaluatedItems, unevaluatedProperties } = schema;
    const isUnevaluated = unevaluatedItems !== undefined || unevaluatedProperties !== undefined;
    const defaults = { items: unevaluatedItems, additionalItems: unevaluatedItems };
    const plain =
      isUnevaluated && isAlone ? { ...defaults, additionalProperties: unevaluatedProperties, ...schema } : schema;
    const own = logic.and([
      ...valueClaims(logic, schema),
      ...numberClaims(logic, schema),
      ...stringClaims(logic, schema),
      ...arrayClaims(logic, plain as JsonSchema, this.compile),
      ...objectClaims(logic, plain as JsonSchema, this.compile),
      ...this.#combinators(schema),
      ...keywords.filter((keyword) => !isKnown(keyword)).map((keyword) => this.#opaque({ [keyword]: schema[keyword] })),
      isUnevaluated && !isAlone ? this.#opaque(constraints()) : logic.anything,
    ]);
    if (schema.$ref === undefined) return own;
    const target = targetOf(schema, this.document);
    const referred = target === undefined ? this.#outside(schema) : this.compile(target);
    // Draft 07 ignores the siblings of `$ref`, but many of its validators do not.
    return logic.and([referred, draft === "legacy" ? logic.implies(logic.opaque("siblings"), own) : own]);
  }

  #outside(schema: JsonSchema): Formula {
    const address = addressOf(schema, this.document as JsonSchema);
    return schema.$ref?.startsWith("#") ? this.#opaque({ $ref: address }) : this.#logic.opaque(`at ${address}`);
  }

  #combinators(schema: JsonSchema): Formula[] {
    const logic = this.#logic;
    const one = (keyword: string): Formula => this.compile((schema[keyword] ?? true) as Subschema);
    const claims = (schema.allOf ?? []).map(this.compile);
    if (schema.anyOf) claims.push(logic.or(schema.anyOf.map(this.compile)));
    if (schema.oneOf) claims.push(exactlyOne(logic, schema.oneOf.map(this.compile)));
    if (schema.not !== undefined) claims.push(logic.not(one("not")));
    if (schema.if !== undefined) {
      claims.push(logic.implies(one("if"), one("then")), logic.implies(logic.not(one("if")), one("else")));
    }
    return claims;
  }
}
