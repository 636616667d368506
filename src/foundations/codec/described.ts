import * as v from "valibot";

type Described<Schema extends v.GenericSchema> = v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>>;

export const described = <Schema extends v.GenericSchema>(schema: Schema, text: string): Described<Schema> =>
  v.pipe(schema, v.description(text));
