// Counts what becomes of the operations in OpenAPI descriptions: node scripts/survey-openapi.js FILE...
// It reads each tool's manifest, and makes no request. It fails if an operation is neither a command nor named.
import { readFileSync } from "node:fs";
import { wrap } from "sobre/wrap";

const METHOD = /^(?:get|put|post|delete|options|head|patch|trace)$/;

const kindOf = ({ summary, list, content, effect }) =>
  summary.startsWith("Unavailable: ") ? "unavailable" : list ? "list" : content ? "content" : effect;

const totals = { descriptions: 0, operations: 0 };
for (const file of process.argv.slice(2)) {
  const { paths = {} } = JSON.parse(readFileSync(file, "utf8"));
  const items = Object.entries(paths).flatMap(([path, item]) => (path.startsWith("x-") ? [] : [item]));
  const referred = ({ $ref }) => paths[decodeURIComponent($ref.slice(8)).replaceAll("~1", "/")] ?? { get: {} };
  const operations = items.flatMap((item) =>
    Object.keys(item.$ref ? referred(item) : item).filter((key) => METHOD.test(key)),
  );
  const manifest = await (await wrap(file)).manifest();
  const commands = manifest.commands.filter(({ path }) => path[0] !== "auth" && path[0] !== "operations");
  if (commands.length !== operations.length) {
    console.log(`${file}: ${operations.length} operations, but ${commands.length} commands`);
    process.exitCode = 1;
  }
  totals.descriptions++;
  totals.operations += operations.length;
  for (const command of commands) {
    const kind = kindOf(command);
    totals[kind] = (totals[kind] ?? 0) + 1;
    if (kind === "unavailable") console.log(`${file} ${command.description} ${command.summary}`);
  }
}
console.log(totals);
