// The newest pages of a journal, in a plain file of the run's own until they are moved into the database.
//
// This way SQLite holds no lock while a step runs. A step that opened the database file would release such a lock.
import { closeSync, fdatasyncSync, readFileSync, rmSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { syncFolder } from "../operations/durable-folders.ts";
import type { PageRow } from "./driver.ts";
import { makePrivateFile } from "./private-files.ts";

const FULL_BYTES = 256 * 1024;

export const tailPath = (folder: string, holder: string): string => join(folder, `${encodeURIComponent(holder)}.tail`);

export class Tail {
  readonly #folder: string;
  readonly #path: string;
  #descriptor: number | undefined;
  /** What the file holds. As objects, thousands of pages would wait long enough to pile up in the heap. */
  readonly #lines = new ByteSink();

  constructor(folder: string, holder: string) {
    this.#folder = folder;
    this.#path = tailPath(folder, holder);
  }

  /** The pages that are not in the database yet. */
  get pages(): PageRow[] {
    const lines = this.#lines.view().toString().split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  get isFull(): boolean {
    return this.#lines.length >= FULL_BYTES;
  }

  append(page: PageRow, durable: boolean): void {
    if (this.#descriptor === undefined) {
      this.#descriptor = makePrivateFile(this.#path);
      syncFolder(this.#folder);
    }
    const line = Buffer.from(`${JSON.stringify(page)}\n`);
    // Written at a position, so that the next line replaces one that a full disk cut short.
    for (let written = 0; written < line.length; ) {
      written += writeSync(this.#descriptor, line, written, line.length - written, this.#lines.length + written);
    }
    if (durable) fdatasyncSync(this.#descriptor);
    this.#lines.append(line);
  }

  /** The pages are in the database now. The file is written over, which syncs faster than one that grows. */
  startOver(): void {
    this.#lines.length = 0;
  }

  close(): void {
    if (this.#descriptor === undefined) return;
    closeSync(this.#descriptor);
    if (this.#lines.length === 0) rmSync(this.#path, { force: true });
  }
}

/** The pages of a tail's text, up to the first line that is cut short, lost in a power cut or left from before. */
export function parseTail(text: string): PageRow[] {
  const pages: PageRow[] = [];
  for (const line of text.split("\n").slice(0, -1)) {
    let page: PageRow;
    try {
      page = JSON.parse(line);
    } catch {
      break;
    }
    const last = pages.at(-1);
    if (last && page[1] !== last[1] + 1) break;
    pages.push(page);
  }
  return pages;
}

export function readTail(folder: string, holder: string): PageRow[] {
  const path = tailPath(folder, holder);
  try {
    // An empty file may still belong to root, and so be unreadable.
    return statSync(path).size === 0 ? [] : parseTail(readFileSync(path, "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}
