import assert from "node:assert/strict";
import { test } from "node:test";
import { answers, described, json, object, serve, string, wrapped } from "./support.js";

const pet = object({ name: string, note: string, owner: object({ name: string }) });
const change = json(object({ name: string, note: string, owner: string, pin: string }));
const description = described({
  "/pets": { post: { operationId: "create", requestBody: change } },
  "/pets/{id}": {
    get: { operationId: "get", ...answers(pet) },
    patch: { operationId: "update", requestBody: change },
    put: { operationId: "replace", requestBody: json(object({ name: string, note: string })) },
    delete: { operationId: "delete" },
  },
});

/** A service with one pet. `fault` is what becomes of the next write. */
async function shop(t) {
  const world = { pet: { name: "Rex", note: "old", owner: { name: "Ana" }, visits: 0 }, writes: 0 };
  const server = await serve(t, ({ method, body }, response) => {
    const shown = () => (world.pet ? { json: { ...world.pet, request_id: Math.random() } } : { status: 404 });
    if (method === "GET") return world.forbidden ? { status: 403 } : shown();
    const { fault } = world;
    world.fault = undefined;
    world.writes++;
    if (fault === "refused") return { status: 429, headers: { "retry-after": "600" } };
    if (fault !== "ignored" && fault !== "never arrives") {
      const { pin: _, ...sent } = JSON.parse(`${body}` || "{}");
      world.pet = { DELETE: undefined, PUT: sent, PATCH: { ...world.pet, ...sent }, POST: sent }[method];
    }
    if (fault === "answer lost" || fault === "never arrives") return void response.destroy();
    return world.pet ? shown() : { status: 204, body: "" };
  });
  return { world, server, call: await wrapped(t, description, server) };
}

test("a dry run shows the request and what would change, and its plan rests on the state", async (t) => {
  const { world, server, call } = await shop(t);
  const line = "pets update 1 --name Rex --note new --pin 1234";
  const { data, meta } = await call(`${line} --dry-run`);
  assert.deepEqual(data, {
    dryRun: true,
    request: {
      method: "PATCH",
      url: `${server.url}/pets/1`,
      headers: { "content-type": "application/json" },
      body: { name: "Rex", note: "new", pin: "1234" },
    },
    exists: true,
    changes: [{ field: "note", from: "old", to: "new" }],
    unseen: ["pin"],
    undoable: false,
  });
  world.pet.visits++;
  assert.equal((await call(`${line} --expect-plan ${meta.planDigest}`)).error.code, "PLAN_CHANGED");
  assert.equal(world.writes, 0);
  world.pet.visits--;
  assert.equal((await call(`${line} --expect-plan ${meta.planDigest}`)).data.response.note, "new");
});

test("a DELETE shows what it removes, and must be confirmed", async (t) => {
  const { world, call } = await shop(t);
  assert.equal((await call("pets delete 1 --dry-run")).data.removes.name, "Rex");
  assert.equal((await call("pets delete 1")).error.code, "CONFIRMATION_REQUIRED");
  assert.equal((await call("pets delete 1 --yes")).data.status, 204);
  assert.equal(world.pet, undefined);
});

for (const [line, fault, code] of [
  ["update 1 --note new", "answer lost", undefined],
  ["replace 1 --name Bo --yes", "answer lost", undefined],
  ["delete 1 --yes", "answer lost", undefined],
  ["update 1 --note new", "never arrives", "OPERATION_IN_DOUBT"],
  ["update 1 --note new --pin 1", "answer lost", "OPERATION_IN_DOUBT"],
  ["create --name Bo", "answer lost", "OPERATION_IN_DOUBT"],
]) {
  test(`${line} (${fault}) is ${code ? "in doubt" : "found done"}, and is not sent twice`, async (t) => {
    const { world, call } = await shop(t);
    world.fault = fault;
    assert.equal((await call(`pets ${line} --operation-id k`)).error.code, "HTTP_NETWORK_ERROR");
    assert.equal((await call(`pets ${line} --operation-id k`)).error?.code, code);
    assert.equal(world.writes, 1);
  });
}

test("a write is sent again once it is known not to have happened, unless its field has changed", async (t) => {
  const { world, call } = await shop(t);
  world.fault = "never arrives";
  await call("pets update 1 --note new --operation-id a");
  await call("operations settle a 1 pending");
  assert.equal((await call("operations resume a")).ok, true);
  assert.equal(world.pet.note, "new");

  world.fault = "refused";
  await call("pets update 1 --note newer --operation-id b");
  world.pet.note = "theirs";
  assert.equal((await call("operations resume b")).error.code, "STEP_CONFLICT");
  assert.equal(world.pet.note, "theirs");
});

test("undo restores what an update changed, and never overwrites a later change", async (t) => {
  const { world, call } = await shop(t);
  await call("pets update 1 --note new --operation-id k");
  Object.assign(world.pet, { name: "Bo", note: "theirs" });
  assert.equal((await call("operations undo k")).error.code, "STEP_CONFLICT");
  world.pet.note = "new";
  assert.equal((await call("operations undo k")).ok, true);
  assert.deepEqual([world.pet.name, world.pet.note], ["Bo", "old"]);
});

test("a PUT names the fields that it leaves out, and its undo brings them back", async (t) => {
  const { world, call } = await shop(t);
  assert.equal((await call("pets replace 1 --name Bo")).error.code, "CONFIRMATION_REQUIRED");
  assert.deepEqual((await call("pets replace 1 --name Bo --yes --operation-id k")).data.leftOut, ["note"]);
  assert.deepEqual(world.pet, { name: "Bo" });
  await call("operations undo k");
  assert.deepEqual(world.pet, { name: "Rex", note: "old" });
});

test("an undo that cannot be made, or that the service ignores, says so", async (t) => {
  const { world, call } = await shop(t);
  assert.equal((await call("pets update 1 --owner Eva --operation-id a")).data.undoable, false);
  assert.equal((await call("operations undo a")).error.code, "NOT_UNDOABLE");
  await call("pets update 1 --note new --operation-id b");
  world.fault = "ignored";
  const { ok, codes } = await call("operations undo b");
  assert.deepEqual([ok, codes], [false, ["NOT_RESTORED"]]);
});

test("a resource that may not be read can still be written", async (t) => {
  const { world, call } = await shop(t);
  world.forbidden = true;
  const { data, codes } = await call("pets update 1 --note new");
  assert.deepEqual([data.undoable, codes, world.pet.note], [false, ["STATE_UNREADABLE"], "new"]);
});

const freeForm = described({
  "/hooks": { post: { operationId: "create", requestBody: json({ type: "object" }) } },
  "/hooks/{id}": {
    get: { operationId: "get" },
    put: { operationId: "replace", requestBody: json({ type: "object" }) },
    patch: { operationId: "update", requestBody: json(object({ url: string, config: object({ secret: string }) })) },
    delete: { operationId: "delete" },
  },
});

test("secrets inside a free-form body or answer stay out of the journal, and a retry still sends them", async (t) => {
  const server = await serve(t, (_, __, count) =>
    count === 1 ? { status: 429, headers: { "retry-after": "600" } } : { json: { made: { apiKey: "made-7f3a9c51" } } },
  );
  const call = await wrapped(t, freeForm, server);
  const body = { url: "kept-url", users: [{ name: "given-5d2e", password: "given-5d2e" }], db: { secret: 'given-"x' } };
  const line = ["hooks", "create", "--body", JSON.stringify(body), "--operation-id", "k"];
  assert.doesNotMatch((await call([...line, "--dry-run"])).stdout, /given-/);
  assert.equal((await call(line)).error.code, "HTTP_RATE_LIMITED");
  assert.equal((await call("operations resume k")).ok, false);
  assert.equal(server.requests.length, 1);
  assert.equal((await call(line)).data.response.made.apiKey, "made-7f3a9c51");
  assert.deepEqual(JSON.parse(server.requests[1].body), body);
  assert.equal((await call(line)).meta.replayed, true);
  assert.match(call.stored(), /kept-url/);
  assert.doesNotMatch(call.stored(), /given-|made-/);
});

test("a write in doubt can be settled without the secret that was inside its body", async (t) => {
  const call = await wrapped(t, freeForm, await serve(t, (_, response) => void response.destroy()));
  const line = ["hooks", "create", "--body", '{"password":"given-5d2e"}', "--operation-id", "k"];
  await call(line);
  assert.equal((await call(line)).error.code, "OPERATION_IN_DOUBT");
  assert.equal((await call("operations settle k 1 done")).error, null);
  assert.doesNotMatch(call.stored(), /given-/);
});

test("a secret in the state that a plan reads is not journalled, shown or sent back", async (t) => {
  const server = await serve(t, ({ method }) => ({
    json: method === "GET" ? { url: "kept-url", config: { secret: "held-91c4" } } : {},
  }));
  const call = await wrapped(t, freeForm, server);
  assert.doesNotMatch((await call("hooks delete 1 --dry-run")).stdout, /held-/);
  const { data } = await call(["hooks", "replace", "1", "--body", '{"url":"new"}', "--yes"]);
  assert.deepEqual([data.leftOut, data.undoable], [["config"], false]);
  const env = { SOBRE_SHOP_HOOKS_UPDATE_CONFIG_SECRET: "given-5d2e" };
  assert.equal((await call("hooks update 1", { env })).error, null);
  assert.match(call.stored(), /kept-url/);
  assert.doesNotMatch(call.stored(), /held-|given-/);
});
