import assert from "node:assert/strict";
import { appendFileSync, cpSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { sharedData } from "../../../test/support/process.js";
import { readMetadata } from "../dist/metadata/read-metadata.js";
import { avi, box, cr3, heic, jpeg, le16, mov, movieBox, png, raf, tiff, u32, webp, xmp } from "./media.js";
import { destinations, inInbox, SEPTEMBER, workspace } from "./organize.js";

const PATTERN = ["--pattern", "{year}-{month}-{day}/{event}", "--dry-run"];
const foldersOf = (result) =>
  Object.fromEntries(Object.entries(destinations(result)).map(([name, to]) => [name, to.slice(0, -name.length - 1)]));

async function assertFolders(t, cases) {
  const column = (at) => Object.fromEntries(Object.entries(cases).map(([name, row]) => [name, row[at]]));
  assert.deepEqual(foldersOf(await workspace(t, inInbox(column(0))).apply(...PATTERN)), column(1));
}

const samples = sharedData("photos");
test("dates and keywords agree with ExifTool's on the public samples", { skip: samples.skip }, async (t) => {
  const rows = readFileSync(join(samples.path, "expected.tsv"), "utf8").trim().split("\n").slice(1);
  const space = workspace(t);
  const expected = {};
  for (const [name, date, keywords] of rows.map((row) => row.split("\t"))) {
    const path = space.at(`inbox/${name}`);
    cpSync(join(samples.path, name), path);
    const day = date.slice(0, 10).replaceAll(":", "-") || undefined;
    const found = await readMetadata({ path, size: readFileSync(path).length, kind: "image" });
    assert.deepEqual(found, { day, keywords: keywords ? keywords.split("|") : [] }, name);
    const event = keywords.split("|")[0].toLowerCase().replaceAll(" ", "-");
    expected[name] = day ? [day, event].filter(Boolean).join("/") : "undated";
  }
  assert.deepEqual(foldersOf(await space.apply(...PATTERN)), expected);
});

const tags = { original: SEPTEMBER, packet: xmp({ keywords: ["Playa"] }), gap: 200_000 };

test("every format gives its date, also when the tags follow the pixels", (t) =>
  assertFolders(t, {
    "a.png": [png(tags), "2026-09-12/playa"],
    "b.webp": [webp(tags), "2026-09-12/playa"],
    "c.tif": [tiff(tags), "2026-09-12/playa"],
    "d.heic": [heic({ original: SEPTEMBER, gap: 200_000 }), "2026-09-12"],
    "e.avif": [heic({ original: SEPTEMBER, brand: "avif" }), "2026-09-12"],
    "f.ORF": [tiff({ original: SEPTEMBER, magic: 0x4f52 }), "2026-09-12"],
    "g.RW2": [tiff({ original: SEPTEMBER, magic: 0x55 }), "2026-09-12"],
    "h.CR3": [cr3({ original: SEPTEMBER }), "2026-09-12"],
    "i.RAF": [raf({ original: SEPTEMBER }), "2026-09-12"],
    "j.mov": [mov({ utc: "2026-09-12T10:00:00Z", packet: tags.packet }), "2026-09-12/playa"],
    "k.avi": [avi("SAT SEP 12 18:00:00 2026"), "2026-09-12"],
    "really-a-jpeg.heic": [jpeg({ original: SEPTEMBER }), "2026-09-12"],
    "trail-camera.jpg": [
      jpeg({ makerNote: Buffer.concat([0xf101, ...Array(13).fill(0), 9, 12, 2026].map((word) => le16(word))) }),
      "2026-09-12",
    ],
  }));

test("no date is invented", (t) =>
  assertFolders(t, {
    "zero.jpg": [jpeg({ original: "0000:00:00 00:00:00" }), "undated"],
    "epoch.jpg": [jpeg({ original: "1970:01:01 00:00:00" }), "undated"],
    "time-only.jpg": [jpeg({ original: "17:05:00" }), "undated"],
    "impossible.jpg": [jpeg({ original: "2026:02:30 10:00:00" }), "undated"],
    "only-edited.jpg": [jpeg({ modified: SEPTEMBER }), "undated"],
    "IMG_20260912.jpg": [jpeg(), "undated"],
    "empty.jpg": ["", "undated"],
    "text.mp4": ["not a video", "undated"],
    "unset.mov": [mov({}), "undated"],
    "blank.jpg": [jpeg({ original: "    :  :     :  :  ", created: SEPTEMBER }), "2026-09-12"],
    "slashes.jpg": [jpeg({ original: "2026/ 9/12 17:05" }), "2026-09-12"],
  }));

test("the camera's own clock decides, whatever the time zone and locale", async (t) => {
  const space = workspace(t, {
    "inbox/a.jpg": jpeg({ original: "2026:12:31 23:59:59", keywords: ["IŞIK"] }),
    "inbox/b.mov": mov({ utc: "2027-01-01T02:30:00Z", local: "2026-12-31T23:30:00-0300" }),
    "inbox/c.mp4": mov({ utc: "2026-12-31T23:30:00Z" }),
  });
  const [east, west] = await Promise.all(
    [{ TZ: "Pacific/Kiritimati", LC_ALL: "tr_TR.UTF-8" }, { TZ: "Etc/GMT+12" }].map((env) =>
      space.run(["apply", "./inbox", ...PATTERN], { env }),
    ),
  );
  assert.equal(east.stdout, west.stdout);
  assert.deepEqual(foldersOf(east), { "a.jpg": "2026-12-31/isik", "b.mov": "2026-12-31", "c.mp4": "2026-12-31" });
});

test("a 5 GB video is dated from its last bytes", async (t) => {
  const size = 5 * 2 ** 30;
  const head = Buffer.concat([box("ftyp", "qt  "), u32(1), Buffer.from("mdat"), u32(1), u32(2 ** 30 - 12)]);
  const space = workspace(t, { "inbox/long.mov": head });
  truncateSync(space.at("inbox/long.mov"), size);
  appendFileSync(space.at("inbox/long.mov"), movieBox({ utc: "2026-09-12T10:00:00Z" }));
  assert.deepEqual(foldersOf(await space.apply(...PATTERN)), { "long.mov": "2026-09-12" });
});

test("a damaged file gives a real date or none, and never an error", async (t) => {
  const small = { ...tags, gap: 0 };
  const whole = [jpeg, png, webp, tiff, heic, cr3, raf].map((make) => make(small));
  whole.push(mov({ utc: "2026-09-12T10:00:00Z", local: "2026-09-12T07:00:00-0300", packet: tags.packet }));
  const path = workspace(t).at("damaged");
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...whole), damage, fc.nat(900), async (original, changes, length) => {
      const bytes = Buffer.from(original.subarray(0, length));
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      writeFileSync(path, bytes);
      const { day } = await readMetadata({ path, size: bytes.length, kind: "image" });
      assert.ok(day === undefined || new Date(day).toISOString().startsWith(day));
    }),
    { seed: 5, numRuns: 400 },
  );
});
