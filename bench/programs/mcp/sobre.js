import { query, tool } from "sobre";
import { groups, mapValues } from "./commands.js";

await tool({
  name: "repo",
  version: "1.0.0",
  env: ["COPIES"],
  commands: mapValues(groups, (group) => mapValues(group, query)),
}).main();
