import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { describe, test } from "node:test";
import { boundByModes, needsModes } from "../../../test/files/disk.js";
import { bin } from "../../../test/support/process.js";
import { contents, OLDER, PASSWORD, skip, world } from "./world.js";

function flipByte(path) {
  const bytes = readFileSync(path);
  bytes[20] ^= 1;
  writeFileSync(path, bytes);
}

test("a missing or old restic has its own code", async (t) => {
  const { backup, at, inPlaceOfRestic } = world(t);
  assert.equal((await backup(["list"], { env: { PATH: at("documentos") } })).ending, "3 RESTIC_NOT_FOUND");
  const old = await backup(["list"], inPlaceOfRestic("echo restic 0.14.0 compiled with go1.19.8 on linux/amd64"));
  assert.equal(old.ending, "3 RESTIC_TOO_OLD");
  assert.match(old.error.message, /0\.14\.0/);
});

test("a location with credentials that could leak is refused before restic or the journal sees it", async (t) => {
  const { backup, at, inPlaceOfRestic } = world(t);
  const { env } = inPlaceOfRestic("touch started");
  for (const location of [
    "rest:https://ana:hunter2/x@host.invalid/",
    "s3:host.invalid/b?key=hunter2",
    "sftp://ana:hunter2@host.invalid//r",
    "rclone::s3,secret_access_key=hunter2:b",
  ]) {
    const { ending, stdout, stderr } = await backup(["init", "--debug"], {
      env: { ...env, RESTIC_REPOSITORY: location },
    });
    assert.equal(ending, "2 INVALID_ARGUMENTS");
    assert.doesNotMatch(stdout + stderr, /hunter2/);
  }
  assert.deepEqual([existsSync(at("started")), existsSync(at("state"))], [false, false]);
});

describe("with restic", { skip, concurrency: 2 }, () => {
  test("a lock that another restic holds is retryable, and stops only what it would stop", async (t) => {
    const { backup, holder } = world(t);
    const { child, done } = await holder();
    const { ending, error, data } = await backup(["verify"]);
    assert.deepEqual([ending, error.retryable, data], ["3 REPOSITORY_LOCKED", true, null]);
    assert.equal((await backup(["delete", "--all", "--dry-run"])).ending, "3 REPOSITORY_LOCKED");
    assert.equal((await backup(["create", "documentos"])).ending, "0 ok");
    child.stdin.end("the rest");
    assert.equal((await done).code, 0);
    assert.deepEqual((await backup(["verify"])).data, { dataRead: true });
  });

  test("a dead restic's lock stops nothing, and a dry run leaves it there", async (t) => {
    const { backup, holder, stored } = world(t);
    const { child, done } = await holder();
    child.kill("SIGKILL");
    await done;
    assert.equal((await backup(["delete", "--all", "--dry-run"])).ending, "0 ok");
    assert.equal(stored("locks").length, 1);
    assert.equal((await backup(["verify"])).ending, "0 ok");
    assert.deepEqual(stored("locks"), []);
  });

  test("one changed bit in the data is damage, and restores nothing", async (t) => {
    const { backup, at } = world(t);
    const packs = readdirSync(at("repo/data"), { recursive: true }).map((name) => at("repo/data", name));
    // The small packs hold the files' content, and the others the folders.
    for (const pack of packs.filter((path) => statSync(path).isFile() && statSync(path).size < 300)) flipByte(pack);
    assert.deepEqual((await backup(["verify", "--quick"])).data, { dataRead: false });
    assert.equal((await backup(["verify"])).ending, "4 REPOSITORY_DAMAGED");
    assert.equal((await backup(["restore", "latest", "out"])).ending, "4 REPOSITORY_DAMAGED");
    assert.deepEqual(contents(at("out")), {});
  });

  test("a damaged snapshot is not left out in silence", async (t) => {
    const { backup, at, stored } = world(t);
    flipByte(
      at(
        "repo/snapshots",
        stored("snapshots").find((id) => id.startsWith(OLDER)),
      ),
    );
    const { code, data, warnings } = await backup(["list"]);
    assert.deepEqual([code, data.items.length], [5, 1]);
    assert.match(warnings[0], new RegExp(`^SNAPSHOT_UNREADABLE: Snapshot ${OLDER}`));
    flipByte(at("repo/config"));
    assert.equal((await backup(["list"])).ending, "4 REPOSITORY_DAMAGED");
  });

  test("a wrong password, a missing repository and a missing folder have their own codes", async (t) => {
    const { backup } = world(t);
    for (const args of [["verify"], ["create", "documentos", "--dry-run"]]) {
      assert.equal((await backup(args, { env: { RESTIC_PASSWORD: "not it" } })).ending, "3 WRONG_PASSWORD");
      assert.equal((await backup([...args, "--repo=absent"])).ending, "3 REPOSITORY_NOT_FOUND");
    }
    assert.equal((await backup(["list", "--repo=documentos/notes.txt"])).ending, "3 REPOSITORY_NOT_FOUND");
    assert.equal((await backup(["create", "absent"])).ending, "3 DIRECTORY_NOT_FOUND");
    assert.equal(
      (await backup(["create", "documentos/notes.txt"])).error.message,
      "documentos/notes.txt is not a folder.",
    );
  });

  test("a read-only repository can be verified and restored from, and refuses a write's dry run", {
    skip: needsModes,
  }, async (t) => {
    const { at, launch } = world(t);
    async function unprivileged(...args) {
      const { stdout } = await launch([...boundByModes, process.execPath, bin("backup"), "--json", ...args]).done;
      return JSON.parse(stdout).error;
    }
    chmodSync(at("repo/locks"), 0o555);
    const errors = [await unprivileged("verify"), await unprivileged("restore", "latest", "out")];
    const refusal = await unprivileged("create", "documentos", "--dry-run");
    chmodSync(at("repo/locks"), 0o755);
    assert.deepEqual([...errors, refusal.code], [null, null, "REPOSITORY_READ_ONLY"]);
    assert.deepEqual(contents(at("out/documentos")), contents(at("documentos")));
  });

  test("a login in a URL reaches restic, and no output or journal", async (t) => {
    const { backup, begin, at, inPlaceOfRestic, snapshots } = world(t);
    const location = "rest:https://ana:hunter2@host.invalid/";
    // The script keeps restic on the local repository, and quotes the location as restic's errors may.
    const { env } = inPlaceOfRestic(`[ "$RESTIC_REPOSITORY" = ${location} ] || exit 9
      [ "$2" = init ] && echo "cannot use $RESTIC_REPOSITORY" >&2 && exit 1
      export RESTIC_REPOSITORY=$LOCAL; real "$@"`);
    const using = (more) => ({ env: { ...env, RESTIC_REPOSITORY: location, LOCAL: "repo", ...more } });
    const runs = [
      await begin(["create", "documentos"], using({ SOBRE_CRASH_AT: 3 })).done,
      await backup(["operations", "resume", "op-1"], using()),
      await backup(["init", "--debug"], using({ LOCAL: "absent" })),
      await backup(["delete", "--all", "--repo", location], using()),
      await backup(["operations", "show", "op-2"]),
    ];
    assert.deepEqual(
      runs.slice(1).map(({ ending }) => ending),
      ["0 ok", "4 RESTIC_FAILED", "3 CONFIRMATION_REQUIRED", "0 ok"],
    );
    assert.equal(snapshots().length, 3);
    assert.doesNotMatch(JSON.stringify([runs, contents(at("state"))]), /hunter2/);
  });

  test("an exit code that restic may add is a failure, and its words cannot leak the password", async (t) => {
    const { backup, at, inPlaceOfRestic } = world(t);
    const talkative = inPlaceOfRestic('[ "$2" = backup ] || real "$@"; echo "bad $RESTIC_PASSWORD" >&2; exit 42');
    const { ending, error } = await backup(["create", "documentos"], talkative);
    assert.deepEqual([ending, error.message], ["4 RESTIC_FAILED", "restic failed (exit 42): bad [redacted]"]);
    assert.ok(!JSON.stringify(contents(at("state"))).includes(PASSWORD));
  });

  test("a signal is retryable even where restic exits 1 for it, and its snapshot is not made twice", async (t) => {
    const { backup, inPlaceOfRestic, snapshots } = world(t);
    const args = ["create", "documentos", "--operation-id", "k"];
    const signalled = inPlaceOfRestic(`[ "$2" = backup ] || real "$@"; (real "$@")
      echo "signal terminated received, cleaning up" >&2; echo "Fatal: unable to save snapshot: context canceled" >&2; exit 1`);
    const { error } = await backup(args, signalled);
    assert.deepEqual([error.code, error.retryable], ["RESTIC_INTERRUPTED", true]);
    assert.deepEqual([(await backup(args)).ending, snapshots().length], ["0 ok", 3]);
  });

  test("a forget that partly fails, as 0.19 reports it, says what was deleted", async (t) => {
    const { backup, inPlaceOfRestic } = world(t);
    const partly = inPlaceOfRestic(`[ "$2" = forget ] || real "$@"; (real forget ${OLDER}); exit 3`);
    const { ending, data } = await backup(["delete", "--all", "--yes"], partly);
    assert.deepEqual([ending, data.deleted.map(({ id }) => id.slice(0, 8))], ["5 SNAPSHOTS_REMAIN", [OLDER]]);
  });

  test("a full disk is retryable, whatever restic blames last, and the same key then works", async (t) => {
    const { backup, inPlaceOfRestic } = world(t);
    const full = inPlaceOfRestic(`case "$*" in *" backup "*|*" restore "*|*" check "*) ;; *) real "$@" ;; esac
      echo "write: no space left on device" >&2; echo "Fatal: repository contains errors" >&2; exit 1`);
    for (const args of [
      ["create", "documentos", "--operation-id=a"],
      ["restore", "latest", "out", "--operation-id=b"],
      ["verify"],
    ]) {
      const { ending, error } = await backup(args, full);
      assert.deepEqual([ending, error.retryable, (await backup(args)).ending], ["3 DISK_FULL", true, "0 ok"]);
    }
  });

  test("an init that was cut short can be run again", async (t) => {
    const key = `new/keys/${"a".repeat(64)}`;
    const { backup, at, inPlaceOfRestic } = world(t, { [key]: "{}" });
    const quick = inPlaceOfRestic('[ "$2" = init ] || real "$@"');
    writeFileSync(at("new/keys/mine"), "");
    assert.equal((await backup(["init", "--repo=new"], quick)).ending, "3 DIRECTORY_NOT_EMPTY");
    rmSync(at("new/keys/mine"));
    assert.deepEqual([(await backup(["init", "--repo=new"], quick)).ending, existsSync(at(key))], ["0 ok", false]);
  });

  test("a dry run refuses an empty folder given as a dot, as restic would", async (t) => {
    const { backup, at } = world(t);
    mkdirSync(at("empty"));
    const create = async (...args) =>
      (await backup(["create", "--repo=../repo", ...args], { cwd: at("empty") })).ending;
    assert.deepEqual([await create("./", "--dry-run"), await create("../empty")], ["3 DIRECTORY_EMPTY", "0 ok"]);
  });

  test("a restore leaves out the state folder and the repository, which are in use", async (t) => {
    const { backup, at, launch, snapshots } = world(t);
    await backup(["create", "documentos", "--operation-id=first"]);
    assert.equal((await launch(["restic", "backup", "documentos", "state", "repo"]).done).code, 0);
    const [saved] = (await backup(["list"])).data.items.slice(-1);
    await backup(["create", "documentos", "--operation-id=later"]);
    await backup(["delete", OLDER, "--yes"]);
    const { ending, data, warnings } = await backup(["restore", saved.id, ".", "--overwrite", "--yes"]);
    assert.deepEqual([ending, data.files, data.overwritten.length, snapshots().includes(OLDER)], ["0 ok", 2, 2, false]);
    assert.deepEqual(
      warnings.map((warning) => warning.split(" is ")[0]),
      ["FOLDER_IN_USE: repo", "FOLDER_IN_USE: state"],
    );
    assert.equal((await backup(["create", "documentos", "--operation-id=later"])).meta.replayed, true);
    assert.equal((await backup(["restore", "latest", "state/in"])).ending, "3 TARGET_UNUSABLE");
    assert.equal(existsSync(at("state/in")), false);
  });

  test("verify reports its progress", async (t) => {
    const { stdout } = await world(t).begin(["verify", "--format", "ndjson"]).done;
    assert.match(stdout, /"type":"progress","completed":\d,"total":4/);
  });

  test("a ~ that no shell expanded is home", async (t) => {
    const { backup, at, folder } = world(t, { password: PASSWORD });
    const env = { HOME: folder, RESTIC_CACHE_DIR: "~/cache", RESTIC_PASSWORD_FILE: "~/password" };
    assert.equal((await backup(["create", "~/documentos", "--repo=~/repo"], { env })).ending, "0 ok");
    assert.equal((await backup(["restore", OLDER, "~/out", "--repo=local:~/repo"], { env })).ending, "0 ok");
    assert.deepEqual([existsSync(at("out/documentos")), existsSync(at("~"))], [true, false]);
  });

  test("any password file that restic reads opens the repository", async (t) => {
    const wide = Buffer.from(`\ufeff${PASSWORD}\r\n`, "utf16le");
    const { backup } = world(t, { little: wide, big: Buffer.from(wide).swap16() });
    for (const file of ["little", "big"]) {
      const env = { RESTIC_PASSWORD: undefined };
      assert.equal((await backup(["list", "--password-file", file], { env })).ending, "0 ok");
      assert.equal((await backup(["list"], { env: { ...env, RESTIC_PASSWORD_FILE: file } })).ending, "0 ok");
    }
  });

  test("restic's variables and its back ends' reach it through a client, and their secrets no output", async (t) => {
    const { launch, inPlaceOfRestic } = world(t);
    const { env } = inPlaceOfRestic(`[ "$1" = version ] && echo restic 0.18.0 && exit
      echo "$RESTIC_PASSWORD_FILE $AWS_PROFILE $B2_ACCOUNT_KEY $UNRELATED." >&2; exit 1`);
    const script = `import { connect } from ${JSON.stringify(import.meta.resolve("sobre/client"))};
      const backup = await connect([process.execPath, ${JSON.stringify(bin("backup"))}]);
      console.log((await backup.list({})).error.message);`;
    const variables = {
      RESTIC_PASSWORD_FILE: "key",
      AWS_PROFILE: "home",
      B2_ACCOUNT_KEY: "hunter2hunter2",
      UNRELATED: "x",
    };
    const { stdout } = await launch([process.execPath, "--input-type=module", "-e", script], {
      env: { ...env, ...variables },
    }).done;
    assert.equal(stdout, "restic failed (exit 1): key home [redacted] .\n");
  });

  test("the password comes from a flag's file, then restic's file, then the variable", async (t) => {
    const { backup } = world(t, { right: `\ufeff${PASSWORD} \r\n\r\n`, wrong: "not it\n" });
    const ending = async (env, ...flags) => (await backup(["list", ...flags], { env })).ending;
    assert.equal(
      await ending({ RESTIC_PASSWORD: "not it", RESTIC_PASSWORD_FILE: "wrong" }, "--password-file=right"),
      "0 ok",
    );
    assert.equal(await ending({ RESTIC_PASSWORD: "not it", RESTIC_PASSWORD_FILE: "right" }), "0 ok");
    assert.equal(await ending({ RESTIC_PASSWORD_FILE: "absent" }), "2 INVALID_ARGUMENTS");
    assert.equal(await ending({ RESTIC_PASSWORD: undefined }), "2 INVALID_ARGUMENTS");
  });
});
