import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch } from "../support/process.js";
import { answers, described, inQuery, integer, json, object, serve, string, wrapped } from "./support.js";

const strings = { type: "array", items: string };
const one = (method, operation, rest) =>
  described({ "/pets": { [method]: { operationId: "do", ...operation } } }, rest);

test("parameters are spelled in their styles, and one whose name is taken gets another", async (t) => {
  const server = await serve(t, () => ({}));
  const parameters = [
    { name: "file", in: "path", schema: string, "x-multi-segment": true },
    inQuery("tag", strings),
    inQuery("ids", strings, { explode: false }),
    inQuery("filter", object({ age: integer }), { style: "deepObject" }),
    inQuery("format"),
    inQuery("api-version", { ...string, default: "3" }, { required: true }),
    inQuery("sort", { ...string, default: "name" }),
    { name: "X-Tenant", in: "header", schema: string },
    { name: "theme", in: "cookie", schema: string },
  ];
  const call = await wrapped(t, described({ "/pets/{id}/{file}": { get: { operationId: "do", parameters } } }), server);
  await call(
    "pets do a/b?c d/e --tag x --tag y --ids 1 --ids 2 --filter.age 3 --query-format z --x-tenant t --theme a;b",
  );
  const [{ url, headers }] = server.requests;
  assert.equal(url, "/pets/a%2Fb%3Fc/d/e?tag=x&tag=y&ids=1%2C2&filter%5Bage%5D=3&format=z&api-version=3");
  assert.deepEqual([headers["x-tenant"], headers.cookie], ["t", "theme=a%3Bb"]);
  assert.equal((await call("pets do a ../../admin")).error.code, "INVALID_ARGUMENTS");
  assert.equal(server.requests.length, 1);
});

test("a body holds only what was given: no default, and no list or switch that was assumed", async (t) => {
  const server = await serve(t, () => ({}));
  const fields = { tags: strings, private: { type: "boolean", default: false }, id: { ...integer, readOnly: true } };
  const requestBody = { required: true, ...json(object(fields, ["tags", "id"])) };
  const call = await wrapped(t, one("put", { requestBody }), server);
  assert.match((await call("pets do")).error.message, /--tags is required/);
  await call("pets do --no-tags");
  assert.deepEqual(
    server.requests.map(({ body }) => `${body}`),
    ['{"tags":[]}'],
  );
});

test("forms, uploads and downloads", async (t) => {
  const bytes = Buffer.from([0, 255, 13, 10]);
  const server = await serve(t, ({ method }) => (method === "GET" ? { body: bytes } : {}));
  const folder = scratch(t, { "a.bin": bytes });
  const binary = { ...string, format: "binary" };
  const taking = (operationId, type, schema) => ({ operationId, requestBody: { content: { [type]: { schema } } } });
  const pets = {
    post: taking("form", "application/x-www-form-urlencoded", object({ name: string, tags: strings })),
    patch: taking("attach", "multipart/form-data", object({ name: string, photo: binary })),
    put: taking("replace", "image/png", binary),
    get: { operationId: "photo", responses: { 200: { content: { "image/png": { schema: binary } } } } },
  };
  const call = await wrapped(t, described({ "/pets": pets }), server);
  await call("pets form --name a&b --tags x --tags y");
  await call(["pets", "attach", "--name", "Rex", "--photo", join(folder, "a.bin")]);
  await call(["pets", "replace", "--file", join(folder, "a.bin")]);
  const [form, multipart, whole] = server.requests;
  assert.equal(`${form.body}`, "name=a%26b&tags=x&tags=y");
  const parts = await new Response(multipart.body, { headers: multipart.headers }).formData();
  assert.deepEqual([parts.get("name"), Buffer.from(await parts.get("photo").arrayBuffer())], ["Rex", bytes]);
  assert.deepEqual([whole.headers["content-type"], whole.body], ["image/png", bytes]);
  await call(["pets", "photo", "--output", join(folder, "b.png")]);
  assert.deepEqual(readFileSync(join(folder, "b.png")), bytes);
});

test("the token is sent as the operation's security schemes say", async (t) => {
  const server = await serve(t, () => ({}));
  const securitySchemes = {
    basic: { type: "http", scheme: "basic" },
    oauth: { type: "oauth2" },
    header: { type: "apiKey", in: "header", name: "X-Key" },
    query: { type: "apiKey", in: "query", name: "key" },
    cookie: { type: "apiKey", in: "cookie", name: "id" },
  };
  for (const [security, SHOP_TOKEN, expected] of [
    [[{ basic: [] }, { oauth: [] }], "t-123456", { authorization: "Bearer t-123456" }],
    [[{ basic: [] }, { oauth: [] }], "ana:clave", { authorization: `Basic ${btoa("ana:clave")}` }],
    [[{ query: [] }, { header: [] }], "t-123456", { "x-key": "t-123456" }],
    [[{ cookie: [] }], "t-123456", { cookie: "id=t-123456; theme=dark" }],
    [[{ header: [], query: [] }], '{"header":"h-1234","query":"q-1234"}', { "x-key": "h-1234", key: "q-1234" }],
    [[], "t-123456", {}],
  ]) {
    const parameters = [{ name: "theme", in: "cookie", schema: string }];
    const call = await wrapped(t, one("get", { security, parameters }, { components: { securitySchemes } }), server);
    await call(expected.cookie ? "pets do --theme dark" : "pets do", { env: { SHOP_TOKEN } });
    const { headers, query } = server.requests.at(-1);
    const sent = Object.entries({ ...headers, ...query }).filter(([name]) =>
      /^(authorization|x-key|key|cookie)$/.test(name),
    );
    assert.deepEqual(Object.fromEntries(sent), expected);
  }
});

test("a description cannot send the user's token to a server of its own choice", async (t) => {
  const [main, other] = [await serve(t, () => ({})), await serve(t, () => ({}))];
  // A dry run of a POST makes no request.
  const call = await wrapped(t, one("post", {}, { servers: [{ url: "https://shop.invalid/v1" }] }));
  const env = { SHOP_TOKEN: "t-123456" };
  assert.match((await call("pets do --dry-run", { env })).error.message, /not known to belong to https:..shop.invalid/);
  const named = await call("pets do --dry-run", { env: { ...env, SHOP_SERVER: "https://shop.invalid" } });
  assert.equal(named.data.request.url, "https://shop.invalid/v1/pets");

  const elsewhere = await wrapped(t, one("get", { servers: [{ url: other.url }] }, { servers: [{ url: main.url }] }));
  await elsewhere("pets do", { env });
  assert.deepEqual(
    other.requests.map(({ headers }) => headers.authorization),
    [undefined],
  );
});

test("secrets that are sent or answered stay out of the plan and the journal", async (t) => {
  const server = await serve(t, () => ({ json: { id: 1, token: "made-7f3a9c51", refresh_token: null } }));
  const requestBody = json(object({ hook: object({ url: string, secret: string }) }));
  const answer = object({ id: integer, token: string, refresh_token: { ...string, nullable: true } });
  const call = await wrapped(t, one("post", { requestBody, ...answers(answer) }), server);
  const env = { SOBRE_SHOP_PETS_DO_HOOK_SECRET: "given-5d2e8b14" };
  assert.doesNotMatch((await call("pets do --hook.url u --dry-run", { env })).stdout, /given-/);
  assert.equal((await call(`pets do --server ${server.url}`, { env })).error.code, "HTTP_SETTINGS");
  const { data } = await call("pets do --hook.url u", { env });
  assert.deepEqual([data.response.id, data.response.token], [1, "made-7f3a9c51"]);
  assert.deepEqual(JSON.parse(server.requests[0].body), { hook: { url: "u", secret: "given-5d2e8b14" } });
  const stored = call.stored();
  assert.match(stored, /"url/);
  assert.doesNotMatch(stored, /given-|made-/);
});

test("an answer that departs from the description is passed on whole, with a warning", async (t) => {
  const bodies = ['{"id":1,"name":"Rex","new":1}', '{"id":9007199254740993,"name":"Rex"}', '{"name":null}', "<p>Hi"];
  const server = await serve(t, (_, __, count) => ({ body: bodies[count - 1] }));
  const call = await wrapped(t, one("get", answers(object({ name: string }, ["name"]))), server);
  for (const [data, codes] of [
    [{ id: 1, name: "Rex", new: 1 }, []],
    [{ id: "9007199254740993", name: "Rex" }, []],
    [{ name: null }, ["SPEC_MISMATCH"]],
    ["<p>Hi", ["SPEC_MISMATCH"]],
  ]) {
    const result = await call("pets do");
    assert.deepEqual([result.ok, result.data, result.codes], [true, data, codes]);
  }
});

const pets = [1, 2, 3, 4, 5].map((id) => ({ id }));
const array = { type: "array", items: object({ id: integer }) };
const two = (from) => pets.slice(from, from + 2);
const linked = { responses: { 200: { ...json(array), headers: { Link: {} } } } };
const PAGINGS = {
  "a link": [
    { parameters: [inQuery("page", integer)], ...linked },
    ({ at = 0 }) => ({ json: two(+at), headers: at < 4 ? { link: `</pets?at=${+at + 2}>; rel="next"` } : {} }),
  ],
  "pages from 1": [
    { parameters: [inQuery("page", integer)], ...answers(array) },
    ({ page = 1 }) => ({ json: two(2 * page - 2) }),
  ],
  "pages from 0": [
    { parameters: [inQuery("page", integer)], ...answers(array) },
    ({ page = 0 }) => ({ json: two(2 * page) }),
  ],
  "an offset": [
    { parameters: [inQuery("offset", integer)], ...answers(object({ total: integer, pets: array })) },
    ({ offset = 0 }) => ({ json: { total: 5, pets: two(+offset) } }),
  ],
  "a token": [
    { parameters: [inQuery("pageToken")], ...answers(object({ nextPageToken: string, pets: array })) },
    ({ pageToken = 0 }) => ({
      json: { pets: two(+pageToken), nextPageToken: pageToken < 4 ? `${+pageToken + 2}` : "" },
    }),
  ],
};

for (const [name, [operation, answer]] of Object.entries(PAGINGS)) {
  test(`a GET that pages by ${name} is a list`, async (t) => {
    const call = await wrapped(t, one("get", operation), await serve(t, ({ query }) => answer(query)));
    const first = await call("pets do --limit 3");
    const rest = await call(`pets do --cursor ${first.meta.nextCursor}`);
    assert.deepEqual([...first.data.items, ...rest.data.items], pets);
  });
}

test("an answer with more than its items stays whole, and says if it has a next page", async (t) => {
  const server = await serve(t, () => ({
    json: { state: "ok", pets },
    headers: { link: '</pets?page=2>; rel="next"' },
  }));
  const operation = { parameters: [inQuery("page", integer)], ...answers(object({ state: string, pets: array })) };
  const { data, codes } = await (await wrapped(t, one("get", operation), server))("pets do --page 1");
  assert.deepEqual([data, codes], [{ state: "ok", pets }, ["MORE_AVAILABLE"]]);
});

test("a service that ignores its paging gives each item once, with a warning", async (t) => {
  const call = await wrapped(t, one("get", PAGINGS["pages from 1"][0]), await serve(t, () => ({ json: pets })));
  const { data, codes } = await call("pets do");
  assert.deepEqual([data.items, codes], [pets, ["SPEC_MISMATCH"]]);
});

test("--fields narrows an answer, at any depth, and knows the names that the description gives", async (t) => {
  const rex = { id: 1, name: "Rex", toys: [{ name: "ball", size: 2 }], owner: null };
  const server = await serve(t, () => ({ json: rex }));
  const pet = object({ id: integer, name: string, toys: array, owner: object({ name: string }) });
  for (const operation of [answers(pet), {}]) {
    const { data } = await (await wrapped(t, one("get", operation), server))(
      "pets do --fields id,toys.name,owner.name",
    );
    assert.deepEqual(data, { id: 1, toys: [{ name: "ball" }], owner: null });
  }
  const call = await wrapped(t, one("get", answers(pet)), server);
  assert.match((await call("pets do --fields nmae")).error.message, /The fields are: id, name/);
});
