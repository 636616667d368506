import type { Rule } from "../rule.ts";
import { isObject, itemsOf } from "../run.ts";
import { each, fail, skip } from "../verdict.ts";

function bytesOf(part: unknown): Buffer {
  const { text = "", base64 } = isObject(part) ? part : {};
  return typeof base64 === "string" ? Buffer.from(base64, "base64") : Buffer.from(`${text}`);
}

export const contentRules: Rule[] = [
  {
    id: "content-whole",
    level: "streaming",
    summary: "A content command gives as many bytes as it says, in every format",
    fix: "Write the content exactly in text mode, and count its bytes, not its characters, in data.bytes.",
    async command(subject) {
      if (!subject.manifest.content) skip("It is not a content command.");
      await each(await subject.successes(), async (example) => {
        const [json, stream, text] = await Promise.all([
          example.plain(),
          example.plain("ndjson"),
          example.plain("text"),
        ]);
        const stated = (data: unknown): unknown => (isObject(data) ? data.bytes : undefined);
        const parts = [
          { run: json, given: bytesOf(json.envelope?.data) },
          { run: stream, given: Buffer.concat(itemsOf(stream).map(bytesOf)) },
        ];
        for (const { run, given } of parts.filter(({ run }) => run.exitCode === 0)) {
          const said = stated(run.envelope?.data);
          if (given.length !== said) fail(run, `It gave ${given.length} bytes, and data.bytes is ${said}.`);
        }
        if (text.bytes.length === stated(json.envelope?.data)) return;
        // The content itself may vary.
        if (parts[0]?.given.equals(bytesOf((await example.run({})).envelope?.data))) {
          fail(text, `In text mode it wrote ${text.bytes.length} bytes, not ${stated(json.envelope?.data)}.`);
        }
      });
    },
  },
];
