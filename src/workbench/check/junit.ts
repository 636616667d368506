import type { Report } from "./check.ts";
import type { Finding } from "./findings.ts";

/** XML 1.0 has no way to write most controls, even as references, so those are spelled out. */
const xml = (text: string): string =>
  text
    .replace(
      /[^\t\n\r -~\u00a0-\ufffd\u{10000}-\u{10ffff}]/gu,
      (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
    )
    .toWellFormed()
    .replace(/[<>&"'\t\n\r]/g, (special) => `&#${special.charCodeAt(0)};`);

function testCase({ rule, operation, status, message, run, reproduce, fix }: Finding): string {
  const details = [message, run && `Run: ${run}`, `Fix: ${fix}`, `Again: ${reproduce}`].flatMap((line) =>
    line ? xml(line) : [],
  );
  const inside = {
    passed: "",
    skipped: `<skipped message="${xml(message)}"/>`,
    failed: `<failure type="${rule}" message="${xml(message)}">${details.join("\n")}</failure>`,
  }[status];
  return `    <testcase classname="${xml(operation)}" name="${rule}">${inside}</testcase>`;
}

export function toJunit({ tool, failed, skipped, findings }: Report): string {
  const counts = `tests="${findings.length}" failures="${failed}" errors="0" skipped="${skipped}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="sobre check" ${counts}>`,
    `  <testsuite name="${xml(tool)}" ${counts}>`,
    ...findings.map(testCase),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
