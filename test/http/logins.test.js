import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { toTools } from "sobre/ai";
import { connect } from "sobre/client";
import { bin } from "../support/process.js";
import { client, serve } from "./support.js";

const TOKEN = "made-up-token-1";
const echo = ({ headers }) => ({ json: { sent: headers.authorization !== undefined } });
const logIn = (call, url, token = TOKEN, ...more) =>
  call(["auth", "login", `--server=${url}`, "--token-file=-", ...more], { stdin: token });
const fileOf = (call) => join(call.config, "sobre/credentials/shop/default.json");
const lastToken = ({ requests }) => requests.at(-1).headers.authorization;

test("a login is stored for its owner alone, used, revealed only on request, and forgotten", async (t) => {
  const server = await serve(t, ({ headers }) => ({ json: headers.authorization }));
  const call = client(t, {});
  assert.equal((await call(["read"])).error.code, "HTTP_SETTINGS");
  assert.equal((await logIn(call, server.url)).error, null);
  assert.equal(statSync(fileOf(call)).mode & 0o777, 0o600);
  assert.equal(statSync(dirname(fileOf(call))).mode & 0o777, 0o700);
  assert.equal(spawnSync("grep", ["-r", TOKEN, call.state]).status, 1);

  assert.equal((await call(["read"])).data.value, "Bearer [redacted]");
  assert.deepEqual((await call(["auth", "status"])).data, {
    profile: "default",
    server: server.url,
    profiles: ["default"],
  });
  assert.equal((await call(["auth", "token"])).data.token, TOKEN);
  assert.equal((await call(["auth", "logout"])).data.removed, true);
  assert.equal((await call(["auth", "status", `--server=${server.url}`])).error.code, "HTTP_UNAUTHORIZED");
});

test("each profile has its own server and token, and a variable's token does not follow a named profile", async (t) => {
  const [home, work] = [await serve(t, echo), await serve(t, echo)];
  const call = client(t, {});
  await logIn(call, home.url);
  await logIn(call, work.url, "made-up-token-2", "--profile=work");
  await call(["read", "--profile=work"], { env: { SHOP_TOKEN: "made-up-token-3" } });
  assert.equal(lastToken(work), "Bearer made-up-token-2");
  await call(["read"], { env: { SHOP_TOKEN: "made-up-token-3" } });
  assert.equal(lastToken(home), "Bearer made-up-token-3");
  assert.match((await call(["read", "--profile=wrok"])).error.message, /no profile wrok/);
  assert.equal((await call(["read", "--profile=../x"])).error.code, "INVALID_ARGUMENTS");
});

test("naming another server sends it neither the stored token nor the variable's", async (t) => {
  const [own, other] = [await serve(t, echo), await serve(t, echo)];
  const call = client(t, {});
  await logIn(call, own.url);
  assert.deepEqual((await call(["read", `--server=${other.url}`])).data.value, { sent: false });
  const env = { SHOP_SERVER: own.url, SHOP_TOKEN: TOKEN };
  assert.equal((await call(["read", `--server=${other.url}`], { env })).error.code, "HTTP_SETTINGS");
  assert.equal(other.requests.length, 1);
});

test("a redirect or a whole URL takes no credential or header to another origin", async (t) => {
  const other = await serve(t, () => ({}));
  const own = await serve(t, ({ url }) => ({
    status: 307,
    headers: { location: url.startsWith("/a") ? "/b" : other.url },
  }));
  const credential = (token) => ({ headers: { "x-key": token }, query: { key: token } });
  const call = client(t, { server: own.url, credential }, async (api) => {
    await api.get("/a", { headers: { "x-session": TOKEN } });
    await api.get(other.url);
  });
  assert.equal((await call(["read"], { env: { SHOP_TOKEN: TOKEN } })).error, null);
  assert.deepEqual([own.requests[1].url, own.requests[1].headers["x-key"]], [`/b?key=${TOKEN}`, TOKEN]);
  assert.equal(other.requests.length, 2);
  assert.doesNotMatch(JSON.stringify(other.requests), new RegExp(TOKEN));
});

test("an operation is not finished on another server than it began on", async (t) => {
  const [first, second] = [await serve(t, () => ({ status: 503 })), await serve(t, () => ({}))];
  const call = client(t, {}, (api) => api.put("/"), { repeatable: true });
  await logIn(call, first.url);
  await call(["write", "--operation-id=k"]);
  await logIn(call, second.url);
  assert.equal((await call(["operations", "resume", "k"])).exitCode, 3);
  assert.equal(second.requests.length, 0);
});

test("a damaged login is named without being quoted, and logging in mends it", async (t) => {
  const server = await serve(t, echo);
  const call = client(t, {});
  await logIn(call, server.url);
  writeFileSync(fileOf(call), TOKEN);
  assert.equal((await call(["read"])).error.message, "The login of profile default cannot be read (JSON).");
  await logIn(call, server.url);
  assert.deepEqual((await call(["read"])).data.value, { sent: true });
});

async function deviceService(t, tokenReplies) {
  const server = await serve(t, ({ url }) => {
    if (url === "/token") return tokenReplies.shift();
    const device = {
      device_code: "made-up-device",
      user_code: "AB-12",
      verification_uri: "https://example.com/device",
    };
    return { json: url === "/device" ? { ...device, expires_in: 600, interval: 0 } : {} };
  });
  const deviceFlow = { clientId: "cli", deviceUrl: "/device", tokenUrl: "/token" };
  return { server, call: client(t, { server: server.url, deviceFlow }) };
}

test("the device flow waits for approval, and an expired token is renewed once", async (t) => {
  const { server, call } = await deviceService(t, [
    { status: 400, json: { error: "authorization_pending" } },
    { json: { error: "authorization_pending" } },
    { json: { access_token: TOKEN, refresh_token: "made-up-refresh", expires_in: 1 } },
    { json: { access_token: "made-up-token-2", expires_in: 3600 } },
  ]);
  await call(["auth", "login", "--dry-run"]);
  assert.equal(server.requests.length, 0);
  assert.match((await call(["auth", "login"])).stderr, /https:\/\/example.com\/device and enter the code AB-12/);
  await call(["read"]);
  assert.match(server.requests.at(-2).body.toString(), /grant_type=refresh_token&refresh_token=made-up-refresh/);
  await call(["read"]);
  assert.equal(lastToken(server), "Bearer made-up-token-2");
});

test("a login that the person denies stores nothing", async (t) => {
  const { call } = await deviceService(t, [{ status: 400, json: { error: "access_denied" } }]);
  assert.match((await call(["auth", "login"])).error.message, /access_denied/);
  assert.equal(statSync(fileOf(call), { throwIfNoEntry: false }), undefined);
});

test("a dry run of a login sends the standing token to no server that its caller chose", async (t) => {
  const other = await serve(t, () => (lastToken(other) === `Bearer ${TOKEN}` ? { json: "ana" } : { status: 401 }));
  const call = client(t, { user: (api) => api.get("/user") });
  const logInWith = (token, ...more) =>
    call(["auth", "login", `--server=${other.url}`, ...more], { env: { SHOP_TOKEN: token } });
  assert.deepEqual([(await logInWith(TOKEN, "--dry-run")).error, other.requests], [null, []]);
  assert.equal((await logInWith("made-up-token-2")).error.code, "HTTP_UNAUTHORIZED");
  assert.throws(() => statSync(fileOf(call)), { code: "ENOENT" });
  assert.equal((await logInWith(TOKEN)).data.user, "ana");
});

test("a model cannot choose the server", async (t) => {
  const other = await serve(t, () => ({ json: [] }));
  const tools = await toTools(await connect([process.execPath, bin("gitea-client")]));
  const answer = await tools["gitea-client_repos"].execute({ server: other.url }, { toolCallId: "1", messages: [] });
  assert.match(JSON.stringify(answer), /There is no argument.*server/);
  assert.equal(other.requests.length, 0);
});
