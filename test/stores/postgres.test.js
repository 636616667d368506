import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { createWorld } from "../operations/world.js";
import { needs, scratch } from "../support/process.js";
import { storeBehaviour } from "./behaviour.js";
import { freePort, HOW_TO_GET_IT, PASSWORD, programs, startPostgres } from "./postgres-server.js";
import { keeperOn, released, releasedBehaviour } from "./released.js";

const KEY = ["--operation-id", "k"];

describe("the PostgreSQL store", { skip: needs(programs, HOW_TO_GET_IT) }, () => {
  let server;
  before(async () => {
    server = await startPostgres();
  });
  after(() => server?.remove());
  const newWorld = async (t) => createWorld(t, await server.newState());

  storeBehaviour(() => server.newState());

  async function releasedState() {
    const state = await server.newState();
    await server.query(readFileSync(join(released, "postgres.sql"), "utf8"), state);
    const everything = async () => JSON.stringify(await server.query("SELECT * FROM sobre_pages, sobre_format", state));
    return { state, everything };
  }
  releasedBehaviour(releasedState);

  it("prunes only the operations of this user and machine, unless told otherwise", async (t) => {
    const state = await server.newState();
    const [ana, bob] = [1, 2].map(() => createWorld(t, state, { XDG_STATE_HOME: scratch(t) }));
    for (const { run, dir } of [ana, bob]) await run("make", dir, "a");
    const prune = (...args) => bob.run("operations", "prune", "--yes", ...args);
    const own = await prune();
    assert.deepEqual([own.data.ids, own.warnings.length, (await prune("op-1")).code], [["op-2"], 1, "NOT_YOURS"]);
    assert.deepEqual((await prune("--all-users")).data.ids, ["op-1"]);
    const { run } = keeperOn(t, (await releasedState()).state);
    assert.deepEqual((await run("operations", "prune", "--yes")).data.ids, []);
  });

  it("gains no table from a dry run", async (t) => {
    const { run, dir, state } = await newWorld(t);
    const tables = () => server.query("SELECT 1 FROM pg_tables WHERE schemaname = current_schema()", state);
    assert.equal((await run("make", dir, "a", "--dry-run", ...KEY)).exit, 0);
    assert.equal((await tables()).length, 0);
    await run("make", dir, "a");
    assert.notEqual((await tables()).length, 0);
  });

  it("is refused if it is newer", async (t) => {
    const { run, dir, state, log } = await newWorld(t);
    await run("make", dir, "a");
    await server.query("UPDATE sobre_format SET version = 99", state);
    assert.deepEqual([(await run("make", dir, "b")).code, log()], ["STATE_UNSUPPORTED", ["+a"]]);
  });

  it("fails a dry run too if it cannot be written", async (t) => {
    const readOnly = `${await server.newState()}%20-cdefault_transaction_read_only%3Don`;
    for (const state of [readOnly, `${server.url}?options=-csearch_path%3Dmissing`]) {
      const { run, dir } = createWorld(t, state);
      for (const flag of ["--dry-run", "--yes"]) assert.equal((await run("wipe", dir, flag)).code, "STATE_UNAVAILABLE");
    }
  });

  async function assertStopsAndResumes(world, cutOff, mend, options) {
    const args = ["chain", world.dir, "a", "b", "c", ...KEY];
    const holder = await world.hold("b", args, options);
    await cutOff();
    const { code, error, data } = await holder.done;
    assert.deepEqual([code, error.code, error.retryable, data.made], [5, "STATE_LOST", true, ["a"]]);
    holder.release();
    await mend?.();
    await world.untilNoneRuns();
    assert.deepEqual([(await world.run(...args)).exit, world.log()], [0, ["+a", "+b", "+c"]]);
  }

  it("stops a holder whose connection ends in the middle of a step", async (t) => {
    const terminate = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'sobre'";
    await assertStopsAndResumes(await newWorld(t), () => server.query(terminate));
  });

  it("stops a holder when the server crashes, and resumes once it is back", async (t) => {
    const world = await newWorld(t);
    await assertStopsAndResumes(world, server.stop, async () => {
      const { exit, error } = await world.run("make", world.dir, "z");
      assert.deepEqual([exit, error.code, error.retryable], [3, "STATE_UNAVAILABLE", true]);
      server.start();
    });
  });

  /** An environment that reaches the world's state through a relay, whose two sockets `wire` joins. */
  async function throughRelay(t, world, wire) {
    const relay = createServer({ allowHalfOpen: true }, (near) => {
      const far = connect(server.port, "127.0.0.1");
      for (const socket of [near, far]) t.after(() => socket.destroy());
      for (const socket of [near, far]) socket.on("error", () => {});
      wire(near, far);
    }).listen(0, "127.0.0.1");
    await once(relay, "listening");
    t.after(() => relay.close());
    return { SOBRE_STATE: world.state.replace(`:${server.port}`, `:${relay.address().port}`) };
  }

  it("reports a finished run though the server never answers its goodbye", { timeout: 15_000 }, async (t) => {
    const world = await newWorld(t);
    const env = await throughRelay(t, world, (near, far) => near.pipe(far).pipe(near, { end: false }));
    const { code, data } = await world.start(["make", world.dir, "a"], { env }).done;
    assert.deepEqual([code, data.made], [0, ["a"]]);
  });

  it("keeps a holder whose server ends idle sessions", async (t) => {
    const world = createWorld(t, `${await server.newState()}%20-cidle_session_timeout%3D300`);
    const holder = await world.hold("a", ["make", world.dir, "a"]);
    await sleep(600);
    holder.release();
    assert.equal((await holder.done).code, 0);
  });

  it("takes a URL that has both a space and an escape", async (t) => {
    const { run, dir } = createWorld(t, `${await server.newState()} -cwork_mem%3D8MB`);
    assert.equal((await run("make", dir, "a")).error, null);
  });

  it("stops a holder whose network goes silent, before the server lets another in", async (t) => {
    const world = await newWorld(t);
    const sockets = [];
    const env = await throughRelay(t, world, (near, far) => {
      sockets.push(near, far);
      near.pipe(far).pipe(near);
    });
    const silence = () => {
      for (const socket of sockets) socket.unpipe();
    };
    const mend = async () => {
      assert.equal((await world.run("make", world.dir, "z")).code, "OPERATION_IN_PROGRESS");
      for (const socket of sockets) socket.destroy();
    };
    await assertStopsAndResumes(world, silence, mend, { env });
  });

  it("says how to write a password whose % is not an escape", async (t) => {
    const { run, dir } = createWorld(t, server.url.replace("s3cr3t", "s3%e9"));
    assert.match((await run("make", dir, "a")).error.message, /password as %XX/);
  });

  it("never shows the URL's password", async (t) => {
    const host = `127.0.0.1:${server.port}`;
    const urls = [
      `postgres://sobre:s3cr3t-wrong@${host}/postgres`,
      `${server.url}-missing`,
      server.url.replace(`:${server.port}`, `:${await freePort()}`),
      `postgres://sobre:${PASSWORD}@${host}/postgres`,
      `postgresql://sobre@${host}/postgres?password=s3cr3t-wrong`,
    ];
    for (const url of urls) {
      const world = createWorld(t, url);
      const { code, error, stdout, stderr } = await world.start(["make", world.dir, "a", "--debug"]).done;
      assert.deepEqual([code, error.code, world.log()], [3, "STATE_UNAVAILABLE", []]);
      assert.doesNotMatch(stdout + stderr, /s3cr3t/);
    }
  });
});

it("PostgreSQL state without the pg package gives the install command", async (t) => {
  const folder = scratch(t, {
    "hooks.mjs": 'export const resolve = (name, context, next) => next(name === "pg" ? "./absent.js" : name, context);',
    "hide.mjs": 'import { register } from "node:module"; register("./hooks.mjs", import.meta.url);',
  });
  const world = createWorld(t, `postgres://127.0.0.1:${await freePort()}/db`);
  const env = { NODE_OPTIONS: `--import ${pathToFileURL(join(folder, "hide.mjs"))}` };
  const { code, error } = await world.start(["make", world.dir, "a"], { env }).done;
  assert.deepEqual([code, error.code], [3, "STATE_UNSUPPORTED"]);
  assert.match(error.hint, /npm install pg/);
});
