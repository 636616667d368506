// The gateway, as other people's programs see it. `.ci/run` installs them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { bin, needs, root, scratch, start } from "../support/process.js";
import { files, site, TOKEN, written } from "./support.js";

function program(name, from) {
  const path = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (Number.parseInt(process.versions.node, 10) < 22) return { skip: `${from} needs Node.js 22` };
  return { argv: [process.execPath, path], skip: needs(path, `install ${from} with npm, and put ${name} on PATH`) };
}

/** Every server scenario must pass, except those that one of these patterns explains. */
const CANNOT_APPLY = [
  [/^resources-/, "A tool has commands and no resources, so the gateway declares none."],
  [/^prompts-/, "A tool has no prompts either."],
  [/^completion-complete$/, "It completes the arguments of prompts and resources."],
  [
    /^logging-set-level$|-with-logging$/,
    "A tool's log is its stderr, which is for the operator and is kept from callers.",
  ],
  [
    /-sse-polling$/,
    "It resumes a session's stream, and a gateway keeps no session, so that any other can take its place.",
  ],
  [/-sampling$/, "The contract gives a tool no way to ask its caller's model."],
  [/elicitation/, "The only form is the approval of a plan, and a caller over HTTP may never approve."],
  [/-mixed-content$/, "It wants a picture and a resource in one result, and a content command has one body."],
];

const conformance = program("conformance", "@modelcontextprotocol/conformance");
test("MCP's conformance suite passes in every scenario that applies to a gateway of tools", conformance, async (t) => {
  const { url } = await site(t, {
    tools: ["conformance.js", "dialect.js"].map((name) => [process.execPath, join(root, "test/serve/fixtures", name)]),
  }).serve();
  // The suite cannot send a token, so this adds one and passes everything else on.
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${TOKEN}` };
    const onward = request(`${url}/mcp`, { method: incoming.method, headers, agent: false }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  const address = `http://127.0.0.1:${proxy.address().port}/mcp`;
  const run = [...conformance.argv, "server", "--url", address, "--suite", "all"];
  const { stdout } = await start(run, { cwd: scratch(t) }).done;
  const results = [...stdout.matchAll(/^[✓✗] (\S+): (\d+) passed, (\d+) failed/gm)];
  const listed = (await start([...conformance.argv, "list", "--server"]).done).stdout.match(/^ +- /gm);
  assert.equal(results.length, listed.length);
  for (const [pattern] of CANNOT_APPLY)
    assert.ok(
      results.some(([, scenario]) => pattern.test(scenario)),
      `${pattern}`,
    );
  for (const [line, scenario, passed, failed] of results) {
    const [, reason] = CANNOT_APPLY.find(([pattern]) => pattern.test(scenario)) ?? [];
    t.diagnostic(reason ? `${scenario} cannot apply. ${reason}` : line);
    assert.equal(passed > 0 && failed === "0", reason === undefined, line);
  }
});

const generator = program("swagger-typescript-api", "swagger-typescript-api");
test("a standard generator makes a working client from the OpenAPI document", generator, async (t) => {
  const tools = [files, ...["inventory", "photo-organizer"].map((name) => [process.execPath, bin(name)])];
  const { cwd, serve } = site(t, { tools, allow: ["files.append"] });
  const { url, get } = await serve();
  const folder = scratch(t, { "package.json": '{"type":"module"}' });
  writeFileSync(join(folder, "openapi.json"), (await get("/openapi.json")).text);
  const made = await start([...generator.argv, "generate", "--path", "openapi.json", "--js", "--silent"], {
    cwd: folder,
  }).done;
  assert.equal(made.code, 0, made.stderr);

  const { Api } = await import(pathToFileURL(join(folder, "Api.js")));
  const api = new Api({ baseUrl: url, securityWorker: () => ({ headers: { authorization: `Bearer ${TOKEN}` } }) });
  assert.deepEqual((await api.files.filesRead({ path: "a.txt" })).data.data, { text: "A" });
  assert.equal((await api.files.filesCount({ to: 5 }, { limit: 2 })).data.data.items.length, 2);
  const append = () => api.files.filesAppend({ text: "a" }, {}, { headers: { "Idempotency-Key": "k" } });
  await append();
  assert.deepEqual([(await append()).data.meta.replayed, written(cwd)], [true, "a\n"]);
  await assert.rejects(
    api.inventory.inventoryScan({ dir: "missing" }),
    ({ error }) => error.error.code === "DIRECTORY_NOT_FOUND",
  );
});
