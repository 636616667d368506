import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, truncateSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { scratch } from "../support/process.js";
import { client, serve } from "./support.js";

const post = (api) => api.post("/orders", { json: { count: 1 } });
const KEYED = ["write", "--operation-id=k"];

test("each status becomes its error, with the service's own words", async (t) => {
  const cases = [
    [400, "HTTP_BAD_REQUEST", 2, false],
    [401, "HTTP_UNAUTHORIZED", 3, false],
    [403, "HTTP_FORBIDDEN", 3, false],
    [404, "HTTP_NOT_FOUND", 3, false],
    [409, "HTTP_CONFLICT", 3, false],
    [422, "HTTP_BAD_REQUEST", 2, false],
    [429, "HTTP_RATE_LIMITED", 4, true],
    [503, "HTTP_SERVER_ERROR", 4, true],
  ];
  const server = await serve(t, (_, __, count) => ({ status: cases[count - 1][0], json: { message: "No {status}" } }));
  const call = client(t, { server: server.url }, (api) => api.get("/a", { query: { signature: "abc" } }));
  for (const [status, ...expected] of cases) {
    const { error, exitCode } = await call(["read"]);
    assert.deepEqual([error.code, exitCode, error.retryable], expected);
    assert.equal(error.message, `The service answered GET ${server.url}/a with ${status}: No {status}`);
  }
});

test("a read is retried after the wait that the service asks for, a bounded number of times", async (t) => {
  const times = [];
  const server = await serve(t, () => times.push(Date.now()) && { status: 429, headers: { "retry-after": "1" } });
  const { error } = await client(t, { server: server.url, retries: 1 })(["read"]);
  assert.equal(error.retryAfterMs, 1000);
  assert.equal(times.length, 2);
  assert.ok(times[1] - times[0] >= 990);
});

test("a long wait is left to the caller, however it is spelled", async (t) => {
  const date = "Mon, 01 Jan 2024 00:00:00 GMT";
  for (const [status, headers] of [
    [503, { "retry-after": "Mon, 01 Jan 2024 01:00:00 GMT" }],
    [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Date.parse(date) / 1000 + 3600}` }],
  ]) {
    const server = await serve(t, () => ({ status, headers: { date, ...headers } }));
    const { error } = await client(t, { server: server.url, retries: 2 })(["read"]);
    assert.deepEqual([error.retryable, error.retryAfterMs, server.requests.length], [true, 3_600_000, 1]);
  }
});

const LOSSES = {
  "a dropped connection": (response) => void response.destroy(),
  "a gateway's error": () => ({ status: 502 }),
  "an answer that is not JSON": () => ({ body: "<html>" }),
  "a redirect that would turn it into a read": () => ({ status: 302, headers: { location: "/" } }),
  silence: () => {},
};

for (const [name, lose] of Object.entries(LOSSES)) {
  test(`after ${name}, a write is not sent again, and its key stops in doubt`, async (t) => {
    const server = await serve(t, (_, response) => lose(response));
    const call = client(t, { server: server.url, retries: 2, timeoutMs: name === "silence" ? 1500 : 60_000 }, post);
    assert.match((await call(KEYED)).error.code, /^HTTP_/);
    assert.equal((await call(KEYED)).error.code, "OPERATION_IN_DOUBT");
    assert.equal(server.requests.length, 1);
  });
}

test("where the service honours keys, a write is sent again under the step's key", async (t) => {
  const server = await serve(t, (_, response, count) => (count === 1 ? void response.destroy() : {}));
  const call = client(t, { server: server.url, retries: 2, idempotencyKeys: true }, async (api, ctx) => {
    await post(api);
    await post(api);
    return ctx.key;
  });
  const key = (await call(KEYED)).data.value;
  assert.deepEqual(
    server.requests.map(({ headers }) => headers["idempotency-key"]),
    [key, key, `${key}-2`],
  );
});

test("a refusal after an earlier write of the same step does not claim that nothing happened", async (t) => {
  const server = await serve(t, (_, __, count) => ({ status: count === 1 ? 200 : 429 }));
  const call = client(t, { server: server.url }, async (api) => [await post(api), await post(api)]);
  assert.equal((await call(KEYED)).error.code, "HTTP_RATE_LIMITED");
  assert.equal((await call(KEYED)).error.code, "OPERATION_IN_DOUBT");
});

test("a refused connection is retryable, and never in doubt", async (t) => {
  const server = await serve(t, () => ({}));
  server.close();
  const call = client(t, { server: server.url, retries: 1 }, post);
  for (const { error } of [await call(KEYED), await call(KEYED)]) {
    assert.deepEqual([error.code, error.retryable], ["HTTP_NETWORK_ERROR", true]);
  }
});

test("an untrusted certificate is not retryable, and never in doubt", async (t) => {
  const pem = join(scratch(t), "server.pem");
  const subject = ["-subj", "/CN=localhost", "-keyout", pem, "-out", `${pem}.crt`];
  execFileSync("openssl", ["req", "-x509", "-newkey", "ed25519", "-nodes", ...subject], { stdio: "ignore" });
  const server = createServer({ key: readFileSync(pem), cert: readFileSync(`${pem}.crt`) }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close());
  const call = client(t, { server: `127.0.0.1:${server.address().port}` }, post);
  for (const { error } of [await call(KEYED), await call(KEYED)]) assert.equal(error.code, "HTTP_UNTRUSTED");
});

test("only a step may write, so a query or a plan cannot", async (t) => {
  const server = await serve(t, () => ({ json: 7 }));
  assert.equal((await client(t, { server: server.url }, post)(["read"])).error.code, "INTERNAL");
  assert.equal(server.requests.length, 0);
  const search = (api) => api.post("/search", { read: true });
  assert.equal((await client(t, { server: server.url }, search)(["read"])).data.value, 7);
});

test("any value stays one segment of the path, or is refused", async (t) => {
  const server = await serve(t, ({ url }) => ({ json: url.split("/").map(decodeURIComponent) }));
  let name;
  const get = (api) => api.get("/users/{name}/keys", { params: { name } });
  const call = client(t, { server: `${server.url}/shop/`, basePath: "/v1" }, get);
  const awkward = fc.string({ unit: fc.constantFrom(..."./\\?#%2e{}é "), maxLength: 5 });
  const property = fc.asyncProperty(awkward, async (value) => {
    name = value;
    const { data, error } = await call(["read"]);
    if (["", ".", ".."].includes(name)) assert.equal(error.code, "INVALID_ARGUMENTS");
    else assert.deepEqual(data.value, ["", "shop", "v1", "users", name, "keys"]);
  });
  await fc.assert(property, { seed: 15, numRuns: 60, examples: [[".."], ["%2e%2e"]] });
});

test("a multipart form reads back as it was given, with its length stated", async (t) => {
  const file = join(scratch(t, { "a.bin": "file\r\n--" }), "a.bin");
  const server = await serve(t, () => ({}));
  let multipart;
  const call = client(t, { server: server.url }, (api) => api.post("/", { multipart, read: true }));
  const text = fc.string({ unit: fc.constantFrom(...'aé"\r\n-; ='), minLength: 1 });
  const property = fc.asyncProperty(text, text, async (value, name) => {
    multipart = { value, upload: { file, name: `x${name}x` } };
    await call(["read"]);
    const { body, headers } = server.requests.at(-1);
    assert.equal(Number(headers["content-length"]), body.length);
    const form = await new Response(body, { headers }).formData();
    assert.deepEqual([...form.keys()], ["value", "upload"]);
    assert.equal(form.get("value"), value);
    assert.equal(await form.get("upload").text(), "file\r\n--");
  });
  await fc.assert(property, { seed: 15, numRuns: 25 });
});

test("uploads and downloads report their progress", async (t) => {
  const content = "x".repeat(200_000);
  const file = join(scratch(t, { big: content }), "big");
  const server = await serve(t, () => ({ body: content, headers: { "content-length": content.length } }));
  for (const transfer of [
    (api) => api.send("PUT", "/", { body: { file }, read: true }),
    (api) => buffer(api.download("/")),
  ]) {
    const seen = [];
    await client(t, { server: server.url }, async (api, ctx) => {
      ctx.progress = (...counts) => seen.push(counts);
      await transfer(api);
    })(["read"]);
    assert.ok(seen.length > 1);
    assert.deepEqual(seen.at(-1), [200_000, 200_000]);
  }
  assert.equal(server.requests[0].body.toString(), content);
});

test("a download that is cut short fails", async (t) => {
  const server = await serve(t, (_, response) => {
    response.writeHead(200, { "content-length": 100 }).write("half", () => response.destroy());
  });
  const { error } = await client(t, { server: server.url }, (api) => buffer(api.download("/")))(["read"]);
  assert.equal(error.code, "HTTP_NETWORK_ERROR");
});

test("a download that states no length fails when its connection is reset or falls silent", async (t) => {
  for (const resets of [true, false]) {
    let socket;
    const server = await serve(t, (_, response) => {
      socket = response.socket;
      socket.write("HTTP/1.0 200 OK\r\n\r\nhalf");
    });
    const { error } = await client(t, { server: server.url, timeoutMs: resets ? 60_000 : 500 }, async (api) => {
      for await (const _ of api.download("/")) if (resets) socket.resetAndDestroy();
    })(["read"]);
    assert.equal(error?.code, "HTTP_NETWORK_ERROR");
  }
});

test("a compressed answer is read whole, and fails if the server itself cut it short", async (t) => {
  const content = Array.from({ length: 20_000 }, (_, line) => line).join("\n");
  const packed = { gzip: gzipSync(content), br: brotliCompressSync(content), deflate: deflateSync(content) };
  const server = await serve(t, ({ query: { encoding, cut } }) => ({
    body: packed[encoding].subarray(0, packed[encoding].length - cut),
    headers: { "content-encoding": encoding },
  }));
  const readers = [
    async (api, query) => String(await buffer(api.download("/", { query }))),
    async (api, query) => String((await api.send("GET", "/", { query })).bytes),
  ];
  for (const env of [{}, { HTTP_PROXY: server.url }]) {
    for (const encoding of Object.keys(packed)) {
      for (const read of readers) {
        const lacking = (cut) =>
          client(t, { server: server.url }, (api) => read(api, { encoding, cut }))(["read"], { env });
        assert.equal((await lacking(0)).data.value, content);
        for (const cut of [1, 2000]) assert.equal((await lacking(cut)).error?.code, "HTTP_NETWORK_ERROR", encoding);
      }
    }
  }
});

test("an answer with no body, or in an unknown compression, is not taken for content", async (t) => {
  const server = await serve(t, ({ query }) => ({ body: "x", headers: { "content-encoding": query.encoding } }));
  const send = (method, encoding) =>
    client(t, { server: server.url }, async (api) =>
      String((await api.send(method, "/", { query: { encoding } })).bytes),
    )(["read"]);
  assert.equal((await send("HEAD", "gzip")).data.value, "");
  assert.equal((await send("GET", "identity")).data.value, "x");
  assert.equal((await send("GET", "zstd")).error.code, "HTTP_BAD_RESPONSE");
});

test("a file that changes size while it is uploaded fails the request", async (t) => {
  const server = await serve(t, () => ({}));
  for (const size of [1_000_001, 5_000_000]) {
    const file = join(scratch(t, { big: "x".repeat(3_000_001) }), "big");
    const { error } = await client(t, { server: server.url }, (api, ctx) => {
      ctx.progress = () => truncateSync(file, size);
      return api.send("PUT", "/", { body: { file }, read: true });
    })(["read"]);
    assert.match(error.message, /changed while PUT/);
  }
  assert.equal(server.requests.length, 0);
});

test("the size limit counts what a compressed answer unpacks to", async (t) => {
  const body = gzipSync(JSON.stringify("x".repeat(100_000)));
  const server = await serve(t, () => ({ body, headers: { "content-encoding": "gzip" } }));
  const { error } = await client(t, { server: server.url }, (api) => api.get("/", { maxBytes: 50_000 }))(["read"]);
  assert.match(error.message, /larger than 50000 bytes/);
});

test("the run's deadline ends a request", async (t) => {
  const server = await serve(t, () => {});
  assert.equal((await client(t, { server: server.url })(["read", "--timeout=200ms"])).error.code, "TIMEOUT");
});

test("the proxy variables are honoured", async (t) => {
  const [server, proxy] = [await serve(t, () => ({ json: "direct" })), await serve(t, () => ({ json: "proxied" }))];
  const call = client(t, { server: server.url });
  assert.equal((await call(["read"], { env: { HTTP_PROXY: proxy.url } })).data.value, "proxied");
  assert.equal(proxy.requests[0].url, `${server.url}/`);
  assert.equal((await call(["read"], { env: { http_proxy: proxy.url, NO_PROXY: "127.0.0.1" } })).data.value, "direct");
  assert.equal((await call(["read"], { env: { HTTP_PROXY: "socks://proxy" } })).error.code, "HTTP_SETTINGS");
});

test("JSON that is not UTF-8 is refused, not mended", async (t) => {
  const { url } = await serve(t, () => ({ body: Buffer.from('"año"', "latin1") }));
  assert.match((await client(t, { server: url })(["read"])).error.message, /is not UTF-8/);
});

test("a download that is only a range fails, unless the range was asked for", async (t) => {
  const { url } = await serve(t, ({ query }) => ({
    status: 206,
    headers: { "content-range": `bytes 0-2/${query.of}` },
    body: "abc",
  }));
  const get = (options) =>
    client(t, { server: url }, async (api) => `${await buffer(api.download("/", options))}`)(["read"]);
  assert.equal((await get({ query: { of: 9 } })).error.code, "HTTP_BAD_RESPONSE");
  assert.equal((await get({ query: { of: 3 } })).data.value, "abc");
  assert.equal((await get({ query: { of: 9 }, headers: { Range: "bytes=0-2" } })).data.value, "abc");
});

test("a refusal says which fields are wrong", async (t) => {
  for (const [json, said] of [
    [{ message: "Failed", errors: [{ field: "name", code: "missing" }, "too late"] }, "Failed: name missing; too late"],
    [{ errors: [{ field: "name", message: "is reserved" }] }, "name is reserved"],
    [{ errors: { name: ["is long", "is taken"] } }, "name is long, is taken"],
    [{ errors: [null, {}] }, '{"errors":[null,{}]}'],
  ]) {
    const { url } = await serve(t, () => ({ status: 422, json }));
    assert.equal((await client(t, { server: url })(["read"])).error.message.split("422: ")[1], said);
  }
});

test("a plain server that is addressed without its scheme is named as the cause", async (t) => {
  const { url } = await serve(t, () => ({}));
  const { error } = await client(t, { server: new URL(url).host })(["read"]);
  assert.deepEqual([error.code, error.retryable], ["HTTP_SETTINGS", false]);
});

test("a file that claims to be empty is uploaded whole", { skip: process.platform !== "linux" }, async (t) => {
  const { url, requests } = await serve(t, () => ({}));
  await client(t, { server: url }, (api) => api.put("/", { body: { file: "/proc/version" } }))(["write"]);
  assert.deepEqual(requests[0].body, readFileSync("/proc/version"));
});
