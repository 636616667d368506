import type { Subschema } from "../../../foundations/schema/keywords.ts";
import type { Formula } from "../schema/formula.ts";
import { SchemaPair } from "../schema/subschema.ts";
import { type Note, quote } from "./changes.ts";

export type Role = "input" | "output";
/** Something in the old version, and in the new. */
export type Both<Thing> = readonly [Thing, Thing];
export type Side = 0 | 1;

export const both = <From, To>([before, after]: Both<From>, change: (thing: From, side: Side) => To): Both<To> => [
  change(before, 0),
  change(after, 1),
];

/** Says which way the values at one place have changed, and what that means for an input or an output. */
export class Judge extends SchemaPair {
  readonly #note: Note;
  readonly #role: Role;

  constructor(note: Note, role: Role, [before, after]: Both<Subschema>) {
    super(before, after);
    this.#note = note;
    this.#role = role;
  }

  /** Only the values that `focus` accepts are looked for in the other version. */
  values(path: string, schemas: Both<Subschema>, focus: Both<Subschema> = [true, true]): void {
    const compile = (side: Side, schema: Subschema): Formula => (side === 0 ? this.first : this.second).compile(schema);
    const beyond = (side: Side, other: Side) =>
      this.compare(() => [
        compile(side, { allOf: [schemas[side], focus[side]] } as Subschema),
        compile(other, schemas[other]),
      ]);
    const isInput = this.#role === "input";
    const harm = isInput ? beyond(0, 1) : beyond(1, 0);
    if (harm.verdict === "unknown") this.#note(`${this.#role}-undecided`, path, { reason: harm.reason });
    if (harm.verdict === "no") {
      this.#note(isInput ? "input-narrowed" : "output-widened", path, { value: quote(harm.value) });
    }
    if (harm.verdict !== "yes") return;
    const gain = isInput ? beyond(1, 0) : beyond(0, 1);
    if (gain.verdict === "no") {
      this.#note(isInput ? "input-widened" : "output-narrowed", path, { value: quote(gain.value) });
    }
  }
}
