import { readFileSync } from "node:fs";
import { CORE_SCHEMA, load, mergeTag } from "js-yaml";

/** Lets the source import a YAML file as data, so that no run has to parse it. */
export const yamlData = {
  name: "yaml-data",
  load(id) {
    if (!id.endsWith(".yaml")) return null;
    const json = JSON.stringify(load(readFileSync(id, "utf8"), { schema: CORE_SCHEMA.withTags(mergeTag) }));
    return { code: `export default JSON.parse(${JSON.stringify(json)});`, moduleType: "js" };
  },
};
