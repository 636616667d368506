// Every folder, server, socket and process here is the test's own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { runConfined, runStaged } from "sobre/sandbox";
import { scratch, start } from "../support/process.js";
import { needsSandbox, users, world } from "./world.js";

const skip = needsSandbox;
const needsLandlock =
  spawnSync("/usr/bin/perl", ["-e", "exit(syscall(444, 0, 0, 1) < 2)"]).status !== 0 && "needs Perl and Landlock";

async function listen(t, address) {
  const server = createServer((socket) => {
    server.visits++;
    socket.on("error", () => {}).end();
  });
  server.visits = 0;
  await once(server.listen(address), "listening");
  t.after(() => server.close());
  return server;
}

/** A folder that every user can reach, and that the sandbox does not treat as temporary. */
function lastingFolder(t) {
  const folder = mkdtempSync(join(process.getuid() === 0 ? "/var/lib" : homedir(), "sobre-test-"));
  chmodSync(folder, 0o777);
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A PATH whose bubblewrap stands for a release from before overlays. */
function pathOfOldBubblewrap(t) {
  const folder = lastingFolder(t);
  const script = `#!/bin/sh\ncase "$*" in *--overlay*) exit 1; esac\nexec /usr/bin/bwrap "$@"`;
  writeFileSync(join(folder, "bwrap"), script, { mode: 0o755 });
  return `${folder}:/usr/bin:/bin`;
}

const connect = (family, address) =>
  `python3 -c 'import socket; socket.socket(socket.${family}).connect(${address})' 2>/dev/null && echo reached || echo refused`;

for (const user of users) {
  test(`nothing outside the root lasts, and secrets are out of sight, as ${user.name}`, {
    skip: user.skip,
  }, async (t) => {
    const secrets = ["~/.ssh/id", "~/.netrc", "~/.config/sobre/credentials/api", "~/.local/state/sobre/other/note"];
    const setUp = `${secrets.map((path) => `mkdir -p $(dirname ${path}); echo hunter2 > ${path}`).join("\n")}; echo open > ~/notes`;
    const { exec, home, root } = world(t, setUp, { user });
    const script = `cat ${secrets.join(" ")} ~/notes || true; echo "$TOKEN $GIVEN $SET"; cat; echo said > /dev/stderr
      echo x > ../beside || true; echo x >> ~/notes || true; mktemp > /dev/null`;
    const flags = ["--yes", "--env", "GIVEN", "--env", "SET=a b"];
    const { data } = await exec(script, flags, { env: { TOKEN: "hunter2", GIVEN: "yes" }, input: "typed" });
    assert.deepEqual([data.stdout, data.changes], ["open\n yes a b\n", []]);
    assert.match(data.stderr, /^said$/m);
    assert.deepEqual(
      [existsSync(join(root, "../beside")), readFileSync(join(home, "notes"), "utf8")],
      [false, "open\n"],
    );
  });

  test(`logins are out of sight in the usual config folder and in a moved one, as ${user.name}`, {
    skip: user.skip,
  }, async (t) => {
    const logins = ["~/.config/sobre/credentials/api", "~/moved/sobre/credentials/api", "~/.config/gh/hosts.yml"];
    const setUp = logins.map((path) => `mkdir -p $(dirname ${path}); echo hunter2 > ${path}`).join("\n");
    const { exec, home } = world(t, `${setUp}; echo open > ~/moved/notes`, { user });
    const env = { XDG_CONFIG_HOME: join(home, "moved") };
    const { data } = await exec(`cat ${logins.join(" ")} ~/moved/notes || true`, ["--yes"], { env });
    assert.equal(data.stdout, "open\n");
  });

  test(`no server, socket or process is within reach, as ${user.name}`, { skip: user.skip }, async (t) => {
    const { exec, root } = world(t, "", { user });
    const shared = scratch(t);
    const [tcp, ...sockets] = await Promise.all(
      [{ host: "127.0.0.1", port: 0 }, join(root, "socket"), join(shared, "socket")].map((address) =>
        listen(t, address),
      ),
    );
    for (const path of [shared, ...sockets.map((socket) => socket.address())]) chmodSync(path, 0o777);
    const sleeper = start([...user.prefix, "sleep", "600"]).child;
    t.after(() => sleeper.kill());
    const script = [
      connect("AF_INET", `("127.0.0.1", ${tcp.address().port})`),
      ...sockets.map((socket) => connect("AF_UNIX", `"${socket.address()}"`)),
      `kill -0 ${sleeper.pid} 2>/dev/null && echo reached || echo refused`,
    ].join("\n");
    assert.equal((await exec(script)).data.stdout, "refused\n".repeat(4));
    assert.equal(tcp.visits, 0);
    const open = await exec(script, ["--network"]);
    assert.deepEqual([open.data.stdout, open.data.network], [`reached\n${"refused\n".repeat(3)}`, true]);
    assert.match(open.warnings[0], /^NETWORK_USED: .*neither previewed nor undone/);
    assert.deepEqual(
      [tcp, ...sockets].map(({ visits }) => visits),
      [1, 0, 0],
    );
  });

  test(`a pipe or a socket in any folder neither takes nor gives, as ${user.name}`, {
    skip: user.skip,
  }, async (t) => {
    const { exec, root, home, shell } = world(t, "", { user });
    const lasting = lastingFolder(t);
    const pipes = [root, home, lasting].map((folder) => join(folder, "pipe"));
    assert.equal(shell(`mkfifo ${pipes.join(" ")}`).status, 0);
    const ends = pipes.map((pipe) => openSync(pipe, constants.O_RDWR | constants.O_NONBLOCK));
    t.after(() => ends.forEach((end) => void closeSync(end)));
    const socket = await listen(t, join(lasting, "socket"));
    chmodSync(socket.address(), 0o777);
    const script = `for pipe in ${pipes.join(" ")}; do
        dd if=$pipe iflag=nonblock status=none; (echo leaked 1<> $pipe) || true
      done
      ${connect("AF_UNIX", `"${socket.address()}"`)}; mkfifo own; echo heard > own & cat own; rm own`;
    // The command works in its root, beside it, and on a copy of it.
    for (const [flags, cwd] of [
      [[], root],
      [["--root", root], home],
      [["--network"], root],
    ]) {
      for (const end of ends) writeSync(end, "ours");
      const { data } = await exec(`cd ${root}; ${script}`, ["--dry-run", ...flags], { cwd });
      const waiting = ends.map((end, _, __, bytes = Buffer.alloc(99)) => `${bytes.subarray(0, readSync(end, bytes))}`);
      assert.deepEqual([data.stdout, waiting, socket.visits], ["refused\nheard\n", ["ours", "ours", "ours"], 0]);
    }
  });

  test(`without overlays, a pipe outside still takes nothing, as ${user.name}`, {
    skip: user.skip || needsLandlock,
  }, async (t) => {
    const { exec, shell } = world(t, "mkdir d; echo 1 > a", { user });
    const pipe = join(lastingFolder(t), "pipe");
    shell(`mkfifo ${pipe}`);
    const script = `(echo leaked 1<> ${pipe}) || echo refused; mv a d; echo 2 > d/a; echo 3 | tee /dev/null "$(mktemp)" > /dev/stdout`;
    const { data } = await exec(script, ["--dry-run"], { env: { PATH: pathOfOldBubblewrap(t) } });
    assert.deepEqual([data.stdout, data.changes.map(({ path }) => path)], ["refused\n3\n", ["a", "d/a"]]);
  });

  test(`an isolated command reads only its root and the programs, as ${user.name}`, {
    skip: user.skip,
  }, async (t) => {
    const { exec, root, home, shell } = world(t, "echo inside > note", { user });
    const outside = [lastingFolder(t), home, join(root, "..")].map((folder) => join(folder, "note"));
    assert.equal(shell(`echo outside | tee ${outside.join(" ")}`).status, 0);
    const script = `cat note ${outside.join(" ")} || true; node -p 6*7 | awk 1; whoami > /dev/null; mktemp > /dev/null; touch new`;
    assert.equal((await exec(script, ["--dry-run"])).data.stdout, `inside\n${"outside\n".repeat(3)}42\n`);
    for (const flags of [[], ["--network"]]) {
      const { data } = await exec(script, ["--dry-run", "--isolate", ...flags]);
      assert.deepEqual([data.stdout, data.changes], ["inside\n42\n", [{ path: "new", kind: "create" }]], data.stderr);
    }
  });
}

test("a folder that is not temporary is read-only, unless it is named as writable", { skip }, async (t) => {
  const folder = lastingFolder(t);
  const write = (options) => runConfined(["sh", "-c", 'echo x > "$0/file"', folder], { cwd: "/", ...options });
  assert.deepEqual([(await write({})) === 0, readdirSync(folder)], [false, []]);
  assert.deepEqual([await write({ writable: [folder] }), readdirSync(folder)], [0, ["file"]]);
});

test("with the home as the root, secrets and state stay hidden and in place", { skip }, async (t) => {
  const { exec, home } = world(t, "mkdir -p ~/.config/gh; echo hunter2 | tee ~/.config/gh/hosts.yml ~/.netrc");
  for (const flags of [[], ["--network"]]) {
    const { data } = await exec("grep -rs hunter2 . || true; echo x >> note", ["--yes", ...flags], { cwd: home });
    assert.deepEqual([data.stdout, data.changes.map(({ path }) => path)], ["", ["note"]]);
  }
  assert.equal((await exec("mv .config elsewhere", ["--yes"], { cwd: home })).error.code, "UNSAFE_CHANGE");
  assert.equal(readFileSync(join(home, ".config/gh/hosts.yml"), "utf8"), "hunter2\n");
});

test("the overlay is kept where it is faithful, and both ways find the same differences", { skip }, async (t) => {
  const { root, home } = world(t, "mkdir d; echo 1 | tee a b d/c");
  let runs = 0;
  async function stage(script, method) {
    const options = { root, cwd: root, folder: join(home, `${runs++}`), maxBytes: 1e6, method };
    const run = await runStaged(["sh", "-ec", script], options);
    const files = run.differences.filter(({ before, after }) => !(before ?? after).isDirectory());
    return [run.method, files.map(({ path, before, after }) => `${path} ${Boolean(before)} ${Boolean(after)}`)];
  }
  const script = "sed -i s/1/2/ a; rm -r b d; mkdir d; echo > e";
  const expected = ["a true true", "b true false", "d/c true false", "e false true"];
  assert.deepEqual(
    [await stage(script), await stage(script, "copy")],
    [
      ["overlay", expected],
      ["copy", expected],
    ],
  );
  assert.equal((await stage("mv d e"))[0], "copy");
  assert.equal((await stage('mv "$(mktemp)" e'))[0], "overlay");
});

test("the deadline, the output and what is staged all have limits", { skip }, async (t) => {
  const { exec, tree } = world(t);
  const before = tree();
  assert.equal((await exec("echo x > a; sleep 600", ["--yes", "--timeout", "1s"])).error.code, "TIMEOUT");
  assert.equal((await exec("head -c 2M /dev/zero > a", ["--yes", "--max-staged", "1M"])).error.code, "STAGE_TOO_LARGE");
  const inTemporary = await exec('head -c 2M /dev/zero > "$(mktemp)"', ["--yes", "--max-staged", "1M"]);
  assert.equal(inTemporary.error.code, "STAGE_TOO_LARGE");
  const { stdout } = (await exec("seq 200000")).data;
  assert.match(stdout, /^1\n2\n.*\[\d+ bytes left out\].*\n200000\n$/s);
  assert.ok(stdout.length < 66_000);
  assert.deepEqual(tree(), before);
});

test("without bubblewrap nothing is run, and without strace or overlays a copy is used", { skip }, async (t) => {
  const { exec, root } = world(t);
  const programs = scratch(t);
  for (const name of ["sh", "cat", "cp"]) symlinkSync(`/bin/${name}`, join(programs, name));
  const write = (name, PATH) => exec(`echo x > ${name}`, ["--yes"], { env: { PATH } });
  const { code, error } = await write("a", programs);
  assert.deepEqual([code, error.code, readdirSync(root)], [3, "SANDBOX_UNAVAILABLE", []]);
  assert.match(error.hint, /install bubblewrap/);
  symlinkSync("/usr/bin/bwrap", join(programs, "bwrap"));
  assert.equal((await write("a", programs)).error, null);
  const { error: withoutOverlays } = await write("b", pathOfOldBubblewrap(t));
  assert.deepEqual([withoutOverlays, readdirSync(root)], [null, ["a", "b"]]);
});
