import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import fc from "fast-check";
import { wrap } from "sobre/wrap";
import { bin, runNode, scratch } from "../support/process.js";
import { answers, described, inQuery, integer, json, object, serve, string, wrapped } from "./support.js";

test("commands are grouped by tag, and their effects follow their methods", async (t) => {
  const tagged = (operationId, tag = "repository") => ({ operationId, tags: [tag] });
  const call = await wrapped(
    t,
    described({
      "/repos/{id}": { get: tagged("repoGet"), patch: tagged("repository/update"), delete: tagged("deleteRepo") },
      "/v1/pets/{petId}": { get: {}, head: {}, trace: {} },
      "/addresses": { post: tagged("addAddress", "Addresses") },
      "/login": { post: tagged("login", "auth") },
    }),
  );
  const commands = await call.commands();
  assert.deepEqual(Object.fromEntries(Object.entries(commands).map(([name, { effect }]) => [name, effect])), {
    "repository get": "read",
    "repository update": "write",
    "repository delete-repo": "destructive",
    "pets get-v1-pets-by-pet-id": "read",
    "pets head-v1-pets-by-pet-id": "read",
    "pets trace-v1-pets-by-pet-id": "read",
    "addresses add-address": "write",
    "auth-api login": "write",
  });
  const { error } = await call("pets trace-v1-pets-by-pet-id");
  assert.equal(error.code, "OPERATION_UNAVAILABLE");
  assert.match(error.message, /TRACE requests cannot be sent/);
});

test("every operation has one name, whatever the order of the description", async (t) => {
  const words = fc.constantFrom("get", "petGet", "pet_get", "Get", "ñ", "", "-", "default", "kind", "constructor");
  const path = fc.stringMatching(/^\/[aA_.{}-]{0,3}$/);
  const entries = fc.uniqueArray(fc.tuple(path, words), { selector: ([one]) => one, maxLength: 6 });
  const namesOf = async (some) => {
    const paths = some.map(([one, operationId], index) => [one, { get: { operationId, tags: ["pet"], index } }]);
    const commands = await (await wrapped(t, described(Object.fromEntries(paths)))).commands();
    return Object.fromEntries(Object.entries(commands).map(([name, { description }]) => [name, description]));
  };
  const property = fc.asyncProperty(entries, async (some) => {
    const names = await namesOf(some);
    assert.equal(Object.keys(names).length, some.length);
    assert.deepEqual(await namesOf(some.toReversed()), names);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a description of any shape gives a manifest", async () => {
  const keys = "type items properties required allOf oneOf enum nullable schema name in content default format".split(
    " ",
  );
  const leaves = ["object", "array", "query", "path", "a", true, null, 3, { $ref: "#/components/schemas/A" }];
  const { part } = fc.letrec((tie) => ({
    part: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...leaves),
      fc.array(tie("part"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys), tie("part"), { maxKeys: 4, noNullPrototype: true }),
    ),
  }));
  const property = fc.asyncProperty(part, part, part, fc.boolean(), async (A, schema, other, isSwagger) => {
    const parameters = [other, inQuery("q", schema)];
    const operation = { parameters, requestBody: json(schema), ...answers(A), security: other, tags: other };
    const rest = { components: { schemas: { A } }, servers: other, ...(isSwagger && { swagger: "2.0" }) };
    const { commands } = await (await wrap(described({ "/a": { get: operation, put: operation } }, rest))).manifest();
    assert.equal(commands.filter(({ description }) => description?.endsWith(" /a)")).length, 2);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.SOBRE_ROUNDS ?? 40) });
});

test("references may be cyclic, and may lead to other files in JSON or YAML", async (t) => {
  const server = await serve(t, ({ body }) => ({ json: JSON.parse(body) }));
  const folder = scratch(t, {
    "my api#1/api.yaml": "openapi: 3.1.0\ninfo: { title: Shop }\npaths:\n  /trees: { $ref: paths/trees.json }\n",
    "my api#1/paths/trees.json": JSON.stringify({
      post: { operationId: "plant", requestBody: json({ $ref: "../a tree.yaml#/Tree" }) },
    }),
    "my api#1/a tree.yaml": `Tree:
      allOf: [{ $ref: "#/Tree" }]
      properties: { height: { type: integer }, branches: { type: array, items: { $ref: "#/Tree" } } }`,
  });
  const call = await wrapped(t, join(folder, "my api#1/api.yaml"), server);
  const tree = { height: 3, branches: [{ branches: [{ height: 1 }] }] };
  assert.deepEqual((await call("trees plant --input -", { stdin: JSON.stringify(tree) })).data.response, tree);
  assert.equal((await call("trees plant --height tall")).error.code, "INVALID_ARGUMENTS");
});

test("a reference to an address, or to a file outside the description's folder, is followed only on request", async (t) => {
  const server = await serve(t, () => ({ json: inQuery("remote") }));
  const places = { remote: `${server.url}/p.json`, above: "../p.json", hidden: ".keys/p.json", linked: "link.json" };
  const paths = Object.entries(places).map(([name, $ref]) => [`/${name}`, { get: { parameters: [{ $ref }] } }]);
  const parameter = JSON.stringify(inQuery("local"));
  const folder = scratch(t, {
    "api/api.json": JSON.stringify(described(Object.fromEntries(paths))),
    "api/.keys/p.json": parameter,
    "p.json": parameter,
  });
  symlinkSync("../p.json", join(folder, "api/link.json"));
  const file = join(folder, "api/api.json");
  const summaries = Object.values(await (await wrapped(t, file)).commands()).map(({ summary }) => summary);
  assert.equal(summaries.filter((summary) => /^Unavailable.*SOBRE_OPENAPI_REFS/.test(summary)).length, 4);
  assert.equal(server.requests.length, 0);

  const commands = await (await wrapped(t, file, undefined, { references: [server.url, folder] })).commands();
  assert.ok(commands["remote get-remote"].input.properties.remote);
  assert.ok(commands["above get-above"].input.properties.local);
  assert.match(commands["hidden get-hidden"].summary, /^Unavailable/);
});

test("a description can neither control the terminal nor set Sobre's marks", async (t) => {
  const schema = { ...string, "x-env": "HOME", "x-path": true, pattern: "(a+)+$" };
  const get = { operationId: "find", summary: "Find\u001b[2J\u202e it", parameters: [inQuery("q", schema)] };
  const { "pets find": find } = await (await wrapped(t, described({ "/pets": { get } }))).commands();
  assert.equal(find.summary, "Find [2J it");
  assert.deepEqual(find.input.properties.q, string);
});

test("sobre wrap runs a Swagger 2.0 description, and names the line of a version that it cannot read", async (t) => {
  const server = await serve(t, () => ({ json: { id: 7 } }));
  const parameters = [
    { name: "id", in: "path", type: "integer", required: true },
    { name: "with", in: "query", type: "array", items: string, collectionFormat: "pipes" },
  ];
  const get = { operationId: "show", parameters, responses: { 200: { schema: object({ id: integer }) } } };
  const swagger = { swagger: "2.0", host: server.url.slice(7), schemes: ["http"], basePath: "/v2" };
  const cwd = scratch(t, {
    "api.json": JSON.stringify({ ...swagger, paths: { "/pets/{id}": { get } } }),
    "later.yaml": "info: {}\nopenapi: 4.0.0\n",
  });
  const run = (line) => runNode(bin("sobre"), ["wrap", ...line.split(" ")], { cwd });
  assert.deepEqual(JSON.parse((await run("api.json pets show 7 --with a --with b --json")).stdout).data, { id: 7 });
  assert.equal(server.requests[0].url, "/v2/pets/7?with=a%7Cb");
  assert.match((await run("later.yaml --help")).stderr, /later\.yaml:2: version 4\.0\.0 cannot be read/);
});

test("through MCP, a search among many operations puts the closest first, without the options that all have", async (t) => {
  const summaries = [...Array.from({ length: 110 }, (_, index) => `Get the toy ${index} of a pet`), "Get a pet"];
  const paths = summaries.map((summary, index) => [`/pets/${index}/{id}`, { get: { summary } }]);
  const cwd = scratch(t, { "api.json": JSON.stringify(described(Object.fromEntries(paths))) });
  const client = new Client({ name: "test", version: "1" });
  const args = [bin("sobre"), "wrap", "api.json", "--mcp"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd }));
  t.after(() => client.close());
  const { content } = await client.callTool({ name: "shop_search", arguments: { query: "get a pet" } });
  assert.equal(content[0].text.split("\n")[0], "pets get-pets-110-by-id {id: string}: Get a pet");
});
