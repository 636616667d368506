// A list with no key, so that its cursor has to pass over every earlier item.
import { list, tool } from "sobre";
import * as v from "valibot";

const rows = list({
  summary: "List some rows",
  input: v.object({ count: v.number() }),
  item: v.object({ id: v.number(), text: v.string() }),
  *run({ count }) {
    for (let id = 0; id < count; id++) yield { id, text: Math.imul(id, 2654435761).toString(36) };
  },
});

await tool({ name: "long", version: "1.0.0", commands: { rows } }).main();
