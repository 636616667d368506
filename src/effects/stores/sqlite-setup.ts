// Making the embedded store, and bringing one to the current format.
import { closeSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { syncFolder } from "../operations/durable-folders.ts";
import { Sqlite } from "../sqlite/connection.ts";
import { unavailable } from "./driver.ts";
import { BUSY_HOLDERS, FORMAT, OLDER_RUN, upgradeFrom } from "./format.ts";
import { isLocked, lockFile, removeLockFile } from "./presence.ts";
import { makePrivateFile } from "./private-files.ts";

export const FILE = "operations.db";
const DIALECT = { schema: "state.", serial: "INTEGER PRIMARY KEY AUTOINCREMENT" };
const SET_UP = "new";

/** Builds the store under another name, so that nobody ever sees half of one. */
function create(database: Sqlite, folder: string): void {
  const draft = join(folder, `${FILE}.new`);
  rmSync(draft, { force: true });
  closeSync(makePrivateFile(draft));
  database.attach(draft, "state", "rw");
  database.exec("PRAGMA state.journal_mode = MEMORY");
  database.transaction("BEGIN", () => database.exec(upgradeFrom(0, DIALECT)));
  database.detach("state");
  renameSync(draft, join(folder, FILE));
  syncFolder(folder);
}

function upgrade(database: Sqlite, folder: string, place: string): void {
  database.attach(join(folder, FILE), "state", "rw");
  const [[format]] = database.arrays("SELECT version FROM sobre_format") as [[number]];
  if (format >= FORMAT) return;
  const holders = database.arrays<[string]>(BUSY_HOLDERS[0]);
  if (holders.some(([holder]) => isLocked(folder, holder))) throw unavailable(place, OLDER_RUN);
  // Format 1 was in WAL mode, whose locks last as long as the connection and so can be dropped by a step.
  database.exec("PRAGMA state.journal_mode = DELETE");
  database.transaction("BEGIN IMMEDIATE", () => database.exec(upgradeFrom(format, DIALECT)));
}

/** Makes or upgrades the store, while a lock keeps other processes from doing the same. */
export function setUp(folder: string, place: string): void {
  const lock = lockFile(folder, SET_UP);
  const database = new Sqlite();
  try {
    if (existsSync(join(folder, FILE))) upgrade(database, folder, place);
    else create(database, folder);
  } finally {
    database.close();
    lock.close();
  }
  // Once the store is ready, it no longer matters whether two processes lock the same file.
  removeLockFile(folder, SET_UP);
}
