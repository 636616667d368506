// Times `invoice import` into a new ledger, as a whole process, on 5,000 and on 50,000 generated invoices: UBL files of
// one to five lines in a zip, and rows of one CSV file. Ten times the invoices should take at most ten times as long.
// It times the other formats too: CII files and Factur-X PDFs of one blank page in a zip, and rows of a workbook.
// No other tool does this job, so the zip is also given to a plain script on adm-zip, fast-xml-parser and the same
// SQLite. The script does less: it checks no value, compares no content, and keeps no journal.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cii, csv, HEADER, pdf, ubl, xlsx, zip } from "../../examples/invoice/test/samples.js";
import { here, measure, report, scratch, timeNodeWithMemory } from "../harness.js";

export const peers = ["adm-zip", "fast-xml-parser"];

const ours = here(import.meta, "../../examples/invoice/bin.js");
const script = here(import.meta, "../programs/invoice/script.js");

export async function run() {
  const cwd = scratch();
  const options = { cwd, env: { ...process.env, SOBRE_STATE: join(cwd, "state") } };
  let ledgers = 0;
  for (const count of [5000, 50_000]) {
    const numbers = Array.from({ length: count }, (_, at) => `F-${at}`);
    const files = numbers.map((number, at) => [`${number}.xml`, ubl(number, { lines: 1 + (at % 5) })]);
    writeFileSync(join(cwd, "batch.zip"), zip(Object.fromEntries(files)));
    writeFileSync(join(cwd, "batch.csv"), csv(numbers));
    const importing = (...args) => {
      return async () => {
        const result = await timeNodeWithMemory([...args, `${ledgers++}.db`], options);
        if (!result.tail.includes(`"imported":${count},`)) throw new Error(`Not all were imported: ${result.tail}`);
        return result;
      };
    };
    const sobre = (file) => importing(ours, "import", file, "--json", "--ledger");
    const work = `Import ${count.toLocaleString("en")}`;
    report(
      `${work} UBL invoices`,
      await measure({ sobre: sobre("batch.zip"), script: importing(script, "batch.zip") }),
    );
    report(`${work} CSV rows`, await measure({ sobre: sobre("batch.csv") }));
    // Fewer rounds, and no large batch of documents, keep the suite short.
    const zipOf = (extension, write) =>
      zip(Object.fromEntries(numbers.map((number) => [number + extension, write(number)])));
    const rows = numbers.map((number) => [
      "Invoice",
      number,
      new Date("2026-09-14"),
      "Uno SL",
      "ESB1",
      "EUR",
      121.5,
      1,
    ]);
    const others = [["workbook rows", "batch.xlsx", xlsx({ Invoices: [HEADER.split(","), ...rows] })]];
    if (count === 5000) {
      others.push(["CII invoices", "cii.zip", zipOf(".xml", cii)]);
      others.push(["Factur-X PDFs", "pdf.zip", zipOf(".pdf", (number) => pdf({ "factur-x.xml": cii(number) }))]);
    }
    for (const [what, file, bytes] of others) {
      writeFileSync(join(cwd, file), bytes);
      report(`${work} ${what}`, await measure({ sobre: sobre(file) }, 3));
    }
  }
}
