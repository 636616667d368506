// Mistakes in a mutation that would otherwise show only at run time, after its effect. They are types and no more.

type IsAny<Value> = 0 extends 1 & Value ? true : false;
type Unplain = Date | RegExp | bigint | symbol | ArrayBufferView | ((...parameters: never) => unknown);

/** `true`, or a union with it, if JSON would alter a part of the value. It looks five levels deep. */
type HoldsUnplain<Value, Depth extends unknown[] = []> =
  IsAny<Value> extends true
    ? false
    : Depth["length"] extends 5
      ? false
      : Value extends Unplain
        ? true
        : Value extends readonly (infer Item)[]
          ? HoldsUnplain<Item, [...Depth, 0]>
          : Value extends object
            ? { [Key in keyof Value]-?: HoldsUnplain<Value[Key], [...Depth, 0]> }[keyof Value]
            : false;

/** Asks for an impossible property, whose name is the compiler's message. */
export type MustBePlain<Journalled> =
  true extends HoldsUnplain<Journalled>
    ? { "Steps, facts and outcomes are journalled, so they must be plain JSON: no Date, Map, Buffer or bigint": never }
    : unknown;

/** What one of the `Sources` may hold under a key. */
type FieldOf<Sources, Key> = Sources extends object ? (Key extends keyof Sources ? Sources[Key] : never) : never;
type RequiredKeys<Data> = { [Key in keyof Data]-?: undefined extends Data[Key] ? never : Key }[keyof Data];

/** The fields of `Data` that none of the `Sources` can ever supply. */
type Unsupplied<Data, Sources> = unknown extends Sources
  ? never
  : {
      [Key in RequiredKeys<Data>]: [FieldOf<Sources, Key> & Data[Key]] extends [never] ? Key : never;
    }[RequiredKeys<Data>];

type IfSupplied<Data, Sources, Then> = [Unsupplied<Data, Sources>] extends [never] ? Then : never;

/**
 * Without `result`, the data is the fields of the one step and of its outcome, or those of the plan's facts. The
 * compiler also tries this before it has looked into the handlers, when `Outcome` and `Planned` have their defaults.
 */
export type MustGiveData<Data, Step, Outcome, Facts, Planned> =
  | { result: unknown }
  | IfSupplied<Data, [Outcome] extends [undefined] ? unknown : Step | Outcome, { step: unknown }>
  | IfSupplied<Data, unknown extends Planned ? unknown : Facts, { plan: unknown }>;

type Unknowable<Value> = Value extends readonly (infer Item)[]
  ? readonly Unknowable<Item>[] | undefined
  : Value extends Date
    ? Value | undefined
    : Value extends object
      ? { [Key in keyof Value]?: Unknowable<Value[Key]> } | undefined
      : Value | undefined;

/** The data that `result` gives, in which a dry run may lack the `Assigned` fields or parts of them. */
export type WithAssigned<Data, Assigned extends string> = [Assigned] extends [never]
  ? Data
  : Omit<Data, Assigned> & { [Key in Assigned & keyof Data]?: Unknowable<Data[Key]> };
