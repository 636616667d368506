import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { dayInName } from "../dist/dating.js";
import { ownersAmong } from "../dist/takeout.js";
import { jpeg, mov, xmp } from "./media.js";
import { destinations, inInbox, photo, reasons, workspace } from "./organize.js";

const bare = (note) => jpeg({ note });
const takeout = (time) =>
  JSON.stringify({
    creationTime: { timestamp: "1700000000" },
    photoTakenTime: { timestamp: `${Date.parse(time) / 1000}` },
  });
const MAY = takeout("2020-05-17T12:00Z");
const LONG = "A very long name that Takeout has to cut short";

const byDay = async (t, files) => workspace(t, inInbox(files)).apply("--preset", "by-day", "--dry-run");
const dated = ({ data }) =>
  data.moves.map(({ to, dateSource }) => `${to.replace("./archivo/", "")} ${dateSource}`).sort();

test("a Takeout sidecar dates its photo and goes with it, however it is named", async (t) => {
  const pairs = [
    ["a.jpg", "a.jpg.json"],
    ["b.jpg", "b.json"],
    ["c.JPG", "c.JPG.supplemental-metadata.json"],
    ["d.jpg", "d.jpg.supplemental-m.json"],
    ["e.jpg", "e.jpg..json"],
    ["a(1).jpg", "a.jpg(1).json"],
    ["c(2).JPG", "c.JPG.supplemental-metadata(2).json"],
    ["f (1).jpg", "f (1).jpg.json"],
    [`${LONG}s.jpg`, `${LONG}.json`],
    [`${LONG}s(1).jpg`, `${LONG}(1).json`],
    [`${LONG.slice(0, 43)}.jpg`, `${LONG.slice(0, 43)}.jp.json`],
  ];
  const day = (at) => `2020-05-${10 + at}`;
  const files = pairs.flatMap(([image, json], at) => [
    [image, bare(image)],
    [json, takeout(`${day(at)}T12:00Z`)],
  ]);
  const result = await byDay(t, { ...Object.fromEntries(files), "metadata.json": "{}", "gone.jpg.json": MAY });
  const expected = pairs.flatMap((pair, at) => pair.map((name) => `${day(at).replaceAll("-", "/")}/${name} sidecar`));
  assert.deepEqual(dated(result), expected.sort());
  assert.deepEqual(reasons(result), { "gone.jpg.json": "not-media", "metadata.json": "not-media" });
});

test("the name that Takeout gives a sidecar leads back to its photo", () => {
  const stem = fc.stringMatching(/^[A-Za-z0-9_ .-]{1,47}$/, { size: "max" });
  const tail = fc.constantFrom("", ".supplemental-metadata");
  const property = fc.property(stem, tail, fc.constantFrom("", "(1)"), (stem, tail, number) => {
    const media = ["", "(1)", "(2)"].map((copy) => ({ stem: stem + copy, ending: ".jpeg" }));
    const json = `${`${stem}.jpeg${tail}`.slice(0, 46)}${number}.json`;
    assert.equal(ownersAmong(media)(json)?.stem, stem + number, json);
  });
  fc.assert(property, { seed: 42, numRuns: 2000 });
});

test("the file's own date comes first, then Takeout's, then the name's", async (t) => {
  const result = await byDay(t, {
    "20190101_120000.jpg": photo("own"),
    "20190101_120000.jpg.json": MAY,
    "20190202_120000.jpg": bare("takeout"),
    "20190202_120000.jpg.json": `\ufeff${MAY}`,
    "20190303_120000.jpg": bare("damaged"),
    "20190303_120000.jpg.json": "{",
    "20200516_233000.jpg": bare("late at night"),
    "20200516_233000.jpg.json": takeout("2020-05-17T02:30Z"),
    "scan.jpg": bare("none"),
  });
  assert.deepEqual(
    dated(result).filter((move) => !move.includes(".json")),
    [
      "2019/03/03/20190303_120000.jpg name",
      "2020/05/16/20200516_233000.jpg name",
      "2020/05/17/20190202_120000.jpg sidecar",
      "2026/09/12/20190101_120000.jpg metadata",
      "undated/scan.jpg none",
    ],
  );
});

test("a shot that only a damaged sidecar could date stays, and the sidecar is named", async (t) => {
  const packet = String(xmp({ created: "2020-05-17T12:00:00" }));
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const damaged = {
    "cut.jpg.json": MAY.slice(0, -9),
    "empty.jpg.json": "",
    "words.jpg.json": '{"photoTakenTime":{"timestamp":"May"}}',
    "half.xmp": packet.slice(0, 100),
  };
  const whole = {
    "wide.jpg.json": utf16(MAY),
    "broad.xmp": utf16(packet),
    "late.xmp": `<!--${" ".repeat(300)}-->${packet}`,
    "dateless.jpg.json": "{}",
  };
  const photos = Object.keys({ ...damaged, ...whole }).map((name) => [`${name.split(".")[0]}.jpg`, bare(name)]);
  const result = await byDay(t, { ...Object.fromEntries(photos), ...damaged, ...whole });
  assert.equal(result.error.code, "PARTIAL_RESULT");
  assert.deepEqual(
    dated(result).filter((move) => move.includes(".jpg ")),
    [
      "2020/05/17/broad.jpg sidecar",
      "2020/05/17/late.jpg sidecar",
      "2020/05/17/wide.jpg sidecar",
      "undated/dateless.jpg none",
    ],
  );
  for (const name of Object.keys(damaged)) {
    assert.equal(reasons(result)[name], "failed");
    assert.match(result.warnings.join(), new RegExp(`SIDECAR_DAMAGED: [^,]*The date in ./inbox/${name} cannot`));
  }
});

test("only an unmistakable date in a name counts", () => {
  const dates = `IMG-20200517-WA0001|WhatsApp Image 2020-05-17 at 12.05.07|Screenshot_20200517-120507_Maps|20200517_120507
    |Captura de pantalla 2020-05-17 a las 12.05.07|PXL_20200517_120507123.MP|IMG20200517120507|WP_20200517_001
    |signal-2020-05-17-120507|photo_2020-05-17_12-05-07`;
  for (const name of dates.split(/\s*\|/)) assert.equal(dayInName(name), "2020-05-17", name);
  const others = `20200517|DSC_20200517|05-06-2020|IMG_20200231_120507|20200517_996507|120200517_120507|FB_IMG_1589716800000
    |2020-05-17 to 2020-06-01|20200517-1205-4c07-9a1b-0123456789ab|20200517120507|v2020.5.17`;
  for (const name of others.split(/\s*\|/)) assert.equal(dayInName(name), undefined, name);
});

test("edits, motion photos and RAW parts go with their photo", async (t) => {
  const shots = [
    ["a.jpg", "a-edited.jpg", "a-bearbeitet.jpg"],
    ["b(1).jpg", "b-edited(1).jpg"],
    ["IMG_1234.jpg", "IMG_1234_HEVC.MOV"],
    ["PXL_20190101_120000123.MP.jpg", "PXL_20190101_120000123.MP"],
    ["PXL_20190101_130000123.RAW-01.COVER.jpg", "PXL_20190101_130000123.RAW-02.ORIGINAL.dng"],
  ];
  const content = (name, at) => (at === 0 ? photo(name) : /MOV$|MP$/.test(name) ? mov({ note: name }) : bare(name));
  const result = await byDay(
    t,
    Object.fromEntries(shots.flatMap((shot) => shot.map((name, at) => [name, content(name, at)]))),
  );
  assert.deepEqual(
    dated(result),
    shots
      .flat()
      .map((name) => `2026/09/12/${name} metadata`)
      .sort(),
  );
});

test("a sidecar still names its photo after a suffix, and an archived pair is known again", async (t) => {
  const pair = (folder, note) => ({ [`${folder}/a(1).jpg`]: bare(note), [`${folder}/a.jpg(1).json`]: MAY });
  const place = workspace(t, inInbox({ ...pair("one", "1"), ...pair("two", "2") }));
  assert.deepEqual(Object.values(destinations(await place.apply())), [
    "2020/05/a(1).jpg",
    "2020/05/a.jpg(1).json",
    "2020/05/a(1)-2.jpg",
    "2020/05/a(1)-2.jpg.json",
  ]);
  const again = await workspace(t, inInbox(pair("three", "2"))).apply("--dest", place.at("archivo"));
  assert.deepEqual(Object.values(reasons(again)), ["duplicate", "duplicate"]);
});

test("among identical photos, dedupe removes only those whose sidecars are identical too", async (t) => {
  const files = Array.from({ length: 40 }, (_, at) => [
    [`${at + 10}/a.gif`, "same"],
    [`${at + 10}/a.aae`, `${10 + (at % 30)}`],
  ]);
  const { data } = await workspace(t, inInbox(Object.fromEntries(files.flat()))).run(["dedupe", "inbox", "--dry-run"]);
  assert.deepEqual(
    data.deletes.filter(({ path }) => path.endsWith("aae")).map(({ path, duplicateOf }) => `${path} ${duplicateOf}`),
    Array.from({ length: 10 }, (_, at) => `inbox/${at + 40}/a.aae inbox/${at + 10}/a.aae`),
  );
});
