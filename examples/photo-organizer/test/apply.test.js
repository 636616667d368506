import assert from "node:assert/strict";
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { boundByModes, needsModes, needsOtherFilesystem, otherFilesystem, snapshot } from "../../../test/files/disk.js";
import { foldersFor, isPattern, slug } from "../dist/layout.js";
import { result as toData } from "../dist/report.js";
import { jpeg, mov, tiff, xmp } from "./media.js";
import { destinations, inInbox, photo, reasons, SEPTEMBER, workspace } from "./organize.js";

test("a dry run changes nothing, twice, and the real run and its undo follow it", async (t) => {
  const space = workspace(t, { "inbox/IMG_1042.jpg": photo("", { keywords: ["Cumpleaños", "Familia"] }) });
  const before = space.tree();
  const plan = await space.apply("--preset", "family", "--dry-run");
  const moves = [
    { from: "./inbox/IMG_1042.jpg", to: "./archivo/2026/09/cumpleanos/IMG_1042.jpg", dateSource: "metadata" },
  ];
  assert.deepEqual(plan.data, { dryRun: true, moves, deletes: [], skipped: [], repeatedNames: [] });
  assert.equal((await space.apply("--preset", "family", "--dry-run")).stdout, plan.stdout);
  assert.deepEqual([space.tree(), existsSync(space.state)], [before, false]);

  const real = await space.apply("--preset", "family", "--expect-plan", plan.meta.planDigest);
  assert.deepEqual(real.data, { ...plan.data, dryRun: false });
  assert.equal(space.tree()["archivo/2026/09/cumpleanos/IMG_1042.jpg"], before["inbox/IMG_1042.jpg"]);
  assert.equal((await space.run(["operations", "undo", real.meta.operationId])).code, 0);
  assert.deepEqual(space.tree(), before);
});

test("a photo edited since the review is PLAN_CHANGED", async (t) => {
  const space = workspace(t, { "inbox/a.jpg": photo("one") });
  const { meta } = await space.apply("--dry-run");
  writeFileSync(space.at("inbox/a.jpg"), photo("two"));
  assert.equal((await space.apply("--expect-plan", meta.planDigest)).error.code, "PLAN_CHANGED");
  assert.deepEqual(space.files(), ["inbox/a.jpg"]);
});

test("presets, patterns and events lay out the folders", async (t) => {
  const space = workspace(t, inInbox({ "a.jpg": photo("", { keywords: ["../../Fin de año!"] }), "b.jpg": photo("") }));
  const layout = async (...args) => Object.values(destinations(await space.apply("--dry-run", ...args)));
  assert.deepEqual(await layout(), ["2026/09/fin-de-ano/a.jpg", "2026/09/b.jpg"]);
  assert.deepEqual(await layout("--event", "Boda"), ["2026/09/boda/a.jpg", "2026/09/boda/b.jpg"]);
  assert.deepEqual(await layout("--preset", "by-day"), ["2026/09/12/a.jpg", "2026/09/12/b.jpg"]);
  assert.deepEqual(await layout("--pattern", "{year} {event}/{name}"), ["2026 fin-de-ano/a.jpg", "2026/b.jpg"]);
  for (const args of [["--pattern=../{year}"], ["--event=.."], ["--preset=by-day", "--event=Boda"]]) {
    assert.equal((await space.apply(...args)).code, 2, args.join(" "));
  }
});

test("no keyword or accepted pattern leads out of the destination", () => {
  const piece = fc.constantFrom("..", ".", "/", "\\", " ", "-", "\0", "．", "／", "a", "{event}", "{year}", "{name}");
  const text = fc.oneof(fc.string({ unit: piece }), fc.string({ unit: "binary", maxLength: 300, size: "max" }));
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 6 }).filter(isPattern), text, (pattern, keyword) => {
      assert.ok(Buffer.byteLength(slug(keyword)) <= 255);
      for (const level of foldersFor(pattern, "2026-09-12", slug(keyword))) assert.match(level, /^[^./\\\0][^/\\\0]*$/);
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test("sidecars and pairs travel together under one suffix, and every file is accounted for", async (t) => {
  const files = inInbox({
    "IMG_1.JPG": photo("new"),
    "IMG_1.CR2": tiff(),
    "IMG_1.CR2.xmp": xmp({}),
    "img_1.AAE": "<plist/>",
    "IMG_2000.HEIC": photo("live"),
    "IMG_2000.MOV": mov({ utc: "2026-09-13T01:00:00Z" }),
    "IMG_O2000.AAE": "<plist/>",
    "raw.nef": tiff({ original: SEPTEMBER }),
    "raw.xmp": xmp({ keywords: ["Sierra"] }),
    "twin.jpg": photo("twin"),
    "twin.png": jpeg({ original: "2020:01:01 10:00:00" }),
    "lone.xmp": xmp({ created: "2026-09-12" }),
    "notes.txt": "",
    "._IMG_1.JPG": "",
    "Fotos.photoslibrary/originals/a.jpg": photo("library"),
  });
  const space = workspace(t, { ...files, "archivo/2026/09/img_1.cr2": "another" });
  symlinkSync("IMG_1.JPG", space.at("inbox/link.jpg"));
  const result = await space.apply();
  assert.deepEqual(destinations(result), {
    "IMG_1.JPG": "2026/09/IMG_1-2.JPG",
    "IMG_1.CR2": "2026/09/IMG_1-2.CR2",
    "IMG_1.CR2.xmp": "2026/09/IMG_1-2.CR2.xmp",
    "img_1.AAE": "2026/09/img_1-2.AAE",
    "IMG_2000.HEIC": "2026/09/IMG_2000.HEIC",
    "IMG_2000.MOV": "2026/09/IMG_2000.MOV",
    "IMG_O2000.AAE": "2026/09/IMG_O2000.AAE",
    "raw.nef": "2026/09/sierra/raw.nef",
    "raw.xmp": "2026/09/sierra/raw.xmp",
    "twin.jpg": "2026/09/twin.jpg",
    "twin.png": "2020/01/twin.png",
  });
  assert.deepEqual(reasons(result), {
    "lone.xmp": "lone-sidecar",
    "notes.txt": "not-media",
    "link.jpg": "not-a-file",
    "._IMG_1.JPG": "private",
    "Fotos.photoslibrary/originals/a.jpg": "private",
  });
  assert.deepEqual([result.data.repeatedNames.length, result.warnings], [4, []]);
});

test("a pair whose dates are far apart stays together, with a warning", async (t) => {
  const space = workspace(t, inInbox({ "a.jpg": photo(""), "a.mov": mov({ utc: "2020-01-05T10:00:00Z" }) }));
  const result = await space.apply("--dry-run");
  assert.equal(destinations(result)["a.mov"], "2026/09/a.mov");
  assert.match(result.warnings.join(), /^DATES_DIFFER: \.\/inbox\/a\.mov is from 2020-01-05/);
});

test("repeated names are all kept, with the same suffixes in whatever order the files were made", async (t) => {
  const names = ["a/IMG.jpg", "a/IMG.JPG", "a/img.jpg", "b/IMG.jpg", "c/IMG-2.jpg", "café.jpg", "d/cafe\u0301.jpg"];
  const [first, second] = await Promise.all(
    [names, names.toReversed()].map((order) =>
      workspace(t, inInbox(Object.fromEntries(order.map((name) => [name, photo(name)])))).apply(),
    ),
  );
  assert.deepEqual(first.data, second.data);
  assert.deepEqual(
    Object.values(destinations(first)).map((to) => to.replace("2026/09/", "")),
    ["IMG.JPG", "IMG-2.jpg", "img-3.jpg", "IMG-4.jpg", "IMG-2-2.jpg", "café.jpg", "cafe\u0301-2.jpg"],
  );
});

test("a photo that is archived already stays in the inbox", async (t) => {
  const space = workspace(t, {
    "archivo/2026/09/a.jpg": photo("other"),
    "archivo/2026/09/a-2.jpg": photo("same!"),
    "inbox/a.jpg": photo("same!"),
  });
  const { data } = await space.apply();
  assert.deepEqual(data.skipped, [
    { path: "./inbox/a.jpg", reason: "duplicate", duplicateOf: "./archivo/2026/09/a-2.jpg" },
  ]);
  assert.equal(space.files().length, 3);
});

for (const dest of ["inbox/sorted", "inbox", "."]) {
  test(`a second run moves nothing twice when the destination is ${dest}`, async (t) => {
    const space = workspace(t, inInbox({ "a.jpg": photo("1"), "x/a.jpg": photo("2"), "b.jpg": jpeg() }));
    assert.equal((await space.apply("--dest", dest)).data.moves.length, 3);
    const sorted = space.tree();
    assert.deepEqual((await space.apply("--dest", space.at(dest))).data.moves, []);
    assert.deepEqual(space.tree(), sorted);
  });
}

test("a name that is not UTF-8 crosses filesystems and comes back", { skip: needsOtherFilesystem }, async (t) => {
  const [space, dest] = [workspace(t), otherFilesystem(t)];
  const exact = (path) => Buffer.from(path, "latin1");
  mkdirSync(exact(space.at("inbox/a\xf1o")), { recursive: true });
  for (const name of ["\xe9.jpg", "\xe8.jpg", "\xe9.xmp"])
    writeFileSync(exact(space.at(`inbox/a\xf1o/${name}`)), photo(name));
  const before = space.tree();
  const { data, meta } = await space.apply("--dest", dest);
  assert.deepEqual(data.moves[0], {
    from: "./inbox/a\ufffdo/\ufffd.jpg",
    fromBytes: exact("./inbox/a\xf1o/\xe8.jpg").toString("base64"),
    to: `${dest}/2026/09/\ufffd.jpg`,
    toBytes: exact(`${dest}/2026/09/\xe8.jpg`).toString("base64"),
    dateSource: "metadata",
  });
  assert.equal(snapshot(dest)["2026/09/\xe9.xmp"], before["inbox/a\xf1o/\xe9.xmp"]);
  await space.run(["operations", "undo", meta.operationId]);
  assert.deepEqual([space.tree(), snapshot(dest)], [before, {}]);
});

test("the dry run is refused wherever the real run is", { skip: needsModes }, async (t) => {
  const space = workspace(t, { "inbox/a.jpg": photo(""), "blocked/2026": "a file" });
  mkdirSync(space.at("locked"), { mode: 0o555 });
  const cases = [
    ["DIRECTORY_NOT_FOUND", "missing"],
    ["INVALID_PATH", "inbox", "--dest", "blocked"],
    ["PERMISSION_DENIED", "inbox", "--dest", "locked/new"],
  ];
  for (const [code, ...args] of cases) {
    const dry = await space.run(["apply", ...args, "--dry-run"], { prefix: boundByModes });
    const real = await space.run(["apply", ...args], { prefix: boundByModes });
    assert.deepEqual([dry.code, dry.error.code, real.code, real.error], [3, code, 3, dry.error]);
  }
});

test("files that are denied make a partial result, and hold back their shot", { skip: needsModes }, async (t) => {
  const files = { "a.jpg": photo(""), "fixed/b.jpg": photo(""), "c.jpg": photo(""), "c.xmp": xmp({}) };
  const space = workspace(t, inInbox(files));
  chmodSync(space.at("inbox/fixed"), 0o555);
  chmodSync(space.at("inbox/c.jpg"), 0);
  for (const args of [["--dry-run"], []]) {
    const result = await space.run(["apply", "./inbox", ...args], { prefix: boundByModes });
    assert.deepEqual([result.code, destinations(result)], [5, { "a.jpg": "2026/09/a.jpg" }]);
    assert.deepEqual(reasons(result), { "c.jpg": "failed", "c.xmp": "failed", "fixed/b.jpg": "failed" });
    assert.deepEqual(result.warnings.toSorted(), [
      "PERMISSION_DENIED: Left ./inbox/fixed/b.jpg in place: Permission is denied for ./inbox/fixed (EACCES).",
      "UNREADABLE: Left ./inbox/c.jpg in place: ./inbox/c.jpg cannot be read (EACCES).",
      "UNREADABLE: Left ./inbox/c.xmp in place: ./inbox/c.jpg cannot be read (EACCES).",
    ]);
  }
  chmodSync(space.at("inbox/fixed"), 0o755);
});

test("files that a stopped run did not come to are not called failures", () => {
  const steps = ["a", "b", "c"].map((from) => ({ kind: "move", from, to: `new/${from}` }));
  const facts = { skipped: [], repeatedNames: [] };
  const { skipped } = toData({ steps, done: [{ step: steps[0] }], failed: [{ step: steps[1] }], facts });
  assert.deepEqual(
    skipped.map(({ path, reason }) => `${path} ${reason}`),
    ["b failed", "c interrupted"],
  );
});

test("dedupe asks first, deletes only whole copies, and can be undone", async (t) => {
  const space = workspace(t, {
    "archivo/2026/09/a.jpg": photo("a"),
    "inbox/renamed.jpg": photo("a"),
    "inbox/edited.jpg": photo("a"),
    "inbox/edited.xmp": xmp({}),
    "inbox/b.jpg": photo("b"),
    "inbox/b copy.jpg": photo("b"),
    "inbox/c.jpg": photo("c"),
  });
  const before = space.tree();
  assert.equal((await space.run(["dedupe", "inbox"])).error.code, "CONFIRMATION_REQUIRED");
  const { data, meta } = await space.run(["dedupe", "inbox", "--yes"]);
  assert.deepEqual(data.deletes, [
    { path: "inbox/b copy.jpg", duplicateOf: "inbox/b.jpg" },
    { path: "inbox/renamed.jpg", duplicateOf: "./archivo/2026/09/a.jpg" },
  ]);
  assert.equal(space.files().length, 5);
  await space.run(["operations", "undo", meta.operationId]);
  assert.deepEqual(space.tree(), before);
});

test("dedupe never takes a photo for its own copy", async (t) => {
  const space = workspace(t, { "inbox/a.jpg": photo("a") });
  symlinkSync("inbox", space.at("archivo"));
  assert.deepEqual((await space.run(["dedupe", "inbox", "--yes"])).data.deletes, []);
  assert.deepEqual(readFileSync(space.at("inbox/a.jpg")), photo("a"));
});

test("text mode shows a tree and a summary", async (t) => {
  const space = workspace(t);
  cpSync(new URL("../fixture", import.meta.url), space.cwd, { recursive: true });
  const { stdout } = await space.launch(["apply", "./inbox", "--dry-run"]).done;
  assert.match(stdout, /09\/cumpleanos\/\n│ +│ +├─ IMG_1042\.jpg\n/);
  assert.match(stdout, /\nWould move 5, delete 0 and skip 1; repeated names: 0\.\n$/);
});
