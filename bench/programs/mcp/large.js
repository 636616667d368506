// A list and a content command whose results are as large as a caller asks.
import { createReadStream } from "node:fs";
import { content, list, tool } from "sobre";
import * as v from "valibot";

const rows = list({
  summary: "List some rows",
  input: v.object({ count: v.number() }),
  item: v.object({ id: v.number(), name: v.string(), ratio: v.number(), tags: v.array(v.string()) }),
  *run({ count }) {
    for (let id = 0; id < count; id++) {
      const name = `año/${Math.imul(id, 2654435761).toString(36)}.txt`;
      yield { id, name, ratio: id / 7, tags: ["all", `group ${id % 9}`] };
    }
  },
});

const text = content({
  summary: "Give a file",
  input: v.object({ name: v.string() }),
  mediaType: "text/plain",
  run: ({ name }) => createReadStream(name),
});

await tool({ name: "large", version: "1.0.0", commands: { rows, text } }).main();
