import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { test } from "node:test";
import { needsOtherFilesystem, otherFilesystem } from "../../../test/files/disk.js";
import { inInbox, photo, workspace } from "./organize.js";

test("files that do not fit use up no key", { skip: needsOtherFilesystem }, async (t) => {
  const space = workspace(t, inInbox({ "a.jpg": photo("a"), "b.jpg": photo("b") }));
  const args = ["--dest", otherFilesystem(t), "--operation-id", "k"];
  truncateSync(space.at("inbox/b.jpg"), 2 ** 42);
  const { error } = await space.apply(...args);
  assert.deepEqual([error.code, error.retryable], ["DISK_FULL", true]);
  truncateSync(space.at("inbox/b.jpg"), photo("b").length);
  assert.deepEqual([(await space.apply(...args)).error, space.files()], [null, []]);
});
