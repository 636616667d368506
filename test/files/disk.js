import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { needs, scratch } from "../support/process.js";
import "./no-hard-links.cjs";

/** Everything under a folder, hidden files included. Names are Latin-1, which keeps every byte. */
export function snapshot(folder, { attributes = true } = {}) {
  const found = {};
  const visit = (exact, name) => {
    for (const child of readdirSync(exact, "buffer")) {
      const [path, key] = [Buffer.concat([exact, Buffer.from("/"), child]), name + child.toString("latin1")];
      const entry = lstatSync(path);
      if (entry.isDirectory()) {
        found[`${key}/`] = "folder";
        visit(path, `${key}/`);
      } else if (entry.isFile()) {
        const digest = createHash("sha256").update(readFileSync(path)).digest("hex").slice(0, 16);
        found[key] = attributes ? `${digest} ${entry.mode.toString(8)} ${entry.mtime.toISOString()}` : digest;
      } else found[key] = "other";
    }
  };
  visit(Buffer.from(folder), "");
  return found;
}

const shared = statSync("/dev/shm", { throwIfNoEntry: false });
export const needsOtherFilesystem = needs(shared && shared.dev !== statSync(tmpdir()).dev, "needs /dev/shm");

export function otherFilesystem(t) {
  const folder = mkdtempSync("/dev/shm/sobre-");
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const needsMounts = spawnSync("unshare", ["--mount", "true"]).status !== 0 && "needs the right to mount";

/** Goes before a command line, so that it alone finds an empty disk of that size at `folder`. */
export function onSmallDisk(folder, size) {
  const script = `mount -t tmpfs -o size=${size} none "$0" && exec "$@"`;
  return ["unshare", "--mount", "--propagation", "private", "sh", "-c", script, folder];
}

/** Goes before a command line, so that file modes bind it even when the tests run as root. */
export const boundByModes =
  process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
export const needsModes = needs(
  boundByModes.length === 0 || spawnSync(boundByModes[0], [boundByModes[1], "true"]).status === 0,
  "needs setpriv, or a user other than root",
);

/** The environment of a process that finds no hard links, as on FAT, exFAT and many network shares. */
export const withoutHardLinks = {
  SOBRE_TEST_NO_LINKS: "1",
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL("no-hard-links.cjs", import.meta.url)))}`,
};

/** Runs a test with a destination folder on the same filesystem and on another, with and without hard links. */
export function inEachSetting(name, body, hardLinks = [true, false]) {
  for (const crosses of [false, true]) {
    for (const links of hardLinks) {
      const setting = `${crosses ? "two filesystems" : "one filesystem"}${links ? "" : ", no hard links"}`;
      test(`${name} (${setting})`, { skip: crosses && needsOtherFilesystem }, async (t) => {
        if (!links) process.env.SOBRE_TEST_NO_LINKS = "1";
        t.after(() => delete process.env.SOBRE_TEST_NO_LINKS);
        await body(t, crosses ? otherFilesystem(t) : scratch(t), crosses);
      });
    }
  }
}
