// A four-column text table into a pipe, as a whole process. Sobre runs a list command, so it also checks each row
// against a schema, makes control characters visible and writes sizes for people; the peers only lay rows out.
// text-table and markdown-table get a width function only where the text has wide characters. cli-table3 takes
// quadratic time, so it runs on the small table alone. The last line is Sobre at ten times the size.
// The floor is a Sobre tool that makes the same rows and prints only the length of their paths.
import { here, measure, report, timeNodeWithMemory } from "../harness.js";

export const peers = ["cli-table3", "text-table", "markdown-table", "fast-string-width"];

const program = (name) => here(import.meta, `../programs/tables/${name}.js`);

async function compare(rows, text, rivals) {
  const env = { ...process.env, ROWS: `${rows}`, TEXT: text };
  const time = (args) => async () => {
    const result = await timeNodeWithMemory(args, { env });
    if (result.bytes < rows * 30) throw new Error(`${args.join(" ")} wrote only ${result.bytes} bytes.`);
    return result;
  };
  const contenders = {
    sobre: time([program("sobre")]),
    ...Object.fromEntries(rivals.map((name) => [name, time([program("peer"), name])])),
    "the floor": () => timeNodeWithMemory([program("floor")], { env }),
  };
  const work = `A text table of ${rows.toLocaleString("en")} rows, ${text} text`;
  report(work, await measure(contenders), { peers: rivals, target: rows >= 100_000 ? 2 : 1 });
}

export async function run() {
  const linear = ["console.table", "text-table", "markdown-table"];
  await compare(1000, "mixed", [...linear, "cli-table3"]);
  await compare(100_000, "latin", linear);
  await compare(100_000, "mixed", linear);
  await compare(1_000_000, "latin", []);
}
