import assert from "node:assert/strict";
import { test } from "node:test";
import { needsMounts, onSmallDisk } from "../../../test/files/disk.js";
import { scratch } from "../../../test/support/process.js";
import { inInbox, photo, workspace } from "./organize.js";

test("files that do not fit use up no key", { skip: needsMounts }, async (t) => {
  const large = Buffer.concat([photo("b"), Buffer.alloc(2 * 2 ** 20, 1)]);
  const space = workspace(t, inInbox({ "a.jpg": photo("a"), "b.jpg": large }));
  const [before, archive] = [space.tree(), scratch(t)];
  const args = ["apply", "./inbox", "--dest", archive, "--operation-id", "k"];

  const { error } = await space.run(args, { prefix: onSmallDisk(archive, "1M") });
  assert.deepEqual([error.code, error.retryable, space.tree()], ["DISK_FULL", true, before]);
  assert.deepEqual([(await space.run(args)).error, space.files()], [null, []]);
});
