// SOBRE_GATEWAY_EFFECTS=10000 makes this the long run.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { HOW_TO_GET_IT, programs, startPostgres } from "../stores/postgres-server.js";
import { needs, until } from "../support/process.js";
import { site, written } from "./support.js";

const EFFECTS = Number(process.env.SOBRE_GATEWAY_EFFECTS ?? 24);
const KILLS = Math.max(2, Math.round(EFFECTS / 200));
const CALLERS = 4;

test("two gateways on PostgreSQL", { skip: needs(programs, HOW_TO_GET_IT), timeout: 3_600_000 }, async (t) => {
  const postgres = await startPostgres();
  const env = { SOBRE_STATE: await postgres.newState() };
  const { cwd, serve, approvals, has } = site(t, { allow: ["files.append"] }, { env });
  t.after(() => postgres.remove());
  const gateways = await Promise.all([serve(), serve()]);

  await t.test("share the queue", async () => {
    const edit = (index) => gateways[index].post("/files/edit", { write: ["b.txt"] });
    const { approval } = (await edit(0)).error.details;
    assert.equal((await edit(1)).error.details.approval, approval);
    await approvals("approve", approval);
    await until(() => has("b.txt"));
    assert.equal((await edit(1)).data.dryRun, false);
  });

  await t.test("keep a tool's process and its connection between effects, and outlive the server", async () => {
    const { post } = gateways[0];
    const sessions = async () =>
      (await postgres.query("SELECT max(backend_start) FROM pg_stat_activity WHERE application_name = 'sobre'"))[0].max;
    const append = async (text) => assert.equal((await post("/files/append", { text }, { key: text })).error, null);
    await append("first");
    const before = [(await post("/files/pid")).data, await sessions()];
    await append("second");
    assert.deepEqual([(await post("/files/pid")).data, await sessions()], before);
    const held = await postgres.query("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'");
    assert.ok(held.length <= gateways.length, "Only the gateways hold a lock between runs.");

    postgres.stop();
    postgres.start();
    await Promise.all(gateways.map(({ get }) => get("/jobs/0")));
    await append("third");
    assert.equal(written(cwd), "first\nsecond\nthird\n");
    rmSync(join(cwd, "lines.txt"));
  });

  await t.test(`apply each of ${EFFECTS} keyed effects once, while either is killed at random`, async (t) => {
    const kill = fc.record({ at: fc.nat(EFFECTS - CALLERS), victim: fc.nat(1), afterMs: fc.nat(30) });
    const kills = fc.sample(fc.noBias(kill), { seed: 18, numRuns: KILLS }).sort((a, b) => a.at - b.at);
    let [next, turn, retries] = [0, 0, 0];

    async function killer() {
      for (const { at, victim, afterMs } of kills) {
        while (next <= at) await sleep(5);
        await sleep(afterMs);
        gateways[victim].child.kill("SIGKILL");
        gateways[victim] = await serve();
      }
    }
    async function caller() {
      for (let n = next++; n < EFFECTS; n = next++) {
        for (; ; retries++) {
          const answer = await gateways[turn++ % 2]
            .post("/files/append", { text: `${n}` }, { key: `k${n}` })
            .catch(() => {});
          if (answer?.ok) break;
          assert.ok(!answer || answer.error.retryable, answer?.text);
          await sleep(20);
        }
      }
    }
    await Promise.all([killer(), ...Array.from({ length: CALLERS }, caller)]);
    t.diagnostic(`${KILLS} kills, ${retries} retries`);
    const applied = written(cwd)
      .split("\n")
      .slice(0, -1)
      .map(Number)
      .sort((a, b) => a - b);
    assert.deepEqual(applied, [...Array(EFFECTS).keys()]);
  });
});
