/** No shell gives these characters a meaning, and no argument parser takes such a word for a file of arguments. */
export const HARMLESS = /^(?![@=])[\p{L}\p{M}\p{N}_.,:=+/@-]*$/u;
const REMEMBERED_CURSORS = 1000;

/** The cursors that a tool has given lately. They come from the tool and not from its caller, so they may go in a command line. */
export class Cursors extends Set<string> {
  remember(cursor: string | undefined): void {
    if (cursor === undefined || HARMLESS.test(cursor)) return;
    this.add(cursor);
    for (const oldest of this) if (this.size > REMEMBERED_CURSORS) this.delete(oldest);
  }
}
