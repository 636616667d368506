/** No shell gives these characters a meaning, and no argument parser takes such a word for a file of arguments. */
export const HARMLESS = /^(?![@=])[\p{L}\p{M}\p{N}_.,:=+/@-]*$/u;
const REMEMBERED_CURSORS = 1000;

/** The cursors that a tool has given lately. They are its own words, and not its caller's. */
export class Cursors extends Set<string> {
  remember(cursor: string | undefined): void {
    if (cursor === undefined || HARMLESS.test(cursor)) return;
    this.add(cursor);
    for (const oldest of this) if (this.size > REMEMBERED_CURSORS) this.delete(oldest);
  }
}
