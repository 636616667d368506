import { tool } from "sobre";
import { http, service } from "sobre/http";
import * as v from "valibot";

const command = service({ name: "upload" }).mutation({
  summary: "Upload a file",
  output: v.object({}),
  step: () => ({ file: "data" }),
  apply: (body, ctx) => http(ctx).put("/", { body }),
});

await tool({ name: "upload", version: "1.0.0", commands: { put: command } }).main();
