import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Call } from "../declaration/model.ts";

/** The part of a list command's items that `--limit` and `--cursor` ask for. */
export class Page {
  /** The items of a format that does not stream them, each followed by a comma. */
  readonly items = new ByteSink();
  readonly size: number;
  readonly after: string | undefined;
  /** How many items the pages before held, for a list without a key. */
  readonly skip: number = 0;
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
    const { limit, cursor, format } = call.options;
    this.size = limit ?? (format === "json" ? LIMITS.pageSize : Number.POSITIVE_INFINITY);
    if (cursor === undefined) return;
    const place = Buffer.from(cursor.slice(8), "base64url").toString("utf8");
    if (cursor !== this.#cursorAt(place)) {
      throw failure("INVALID_ARGUMENTS", "--cursor is not from this command with these arguments.", {
        hint: "Pass meta.nextCursor unchanged, with the arguments of the first page.",
      });
    }
    if (call.command.declaration.key) this.after = JSON.parse(place);
    else this.skip = JSON.parse(place);
  }

  /** The digest ties a cursor to its listing: with other arguments it would silently skip items. */
  #cursorAt(place: string): string {
    const { plainInput } = this.#call;
    const { operation } = this.#call.manifest;
    const listing = JSON.stringify([operation, Object.entries(plainInput).sort(([a], [b]) => (a < b ? -1 : 1)), place]);
    const digest = process.getBuiltinModule("node:crypto").createHash("sha256").update(listing).digest("hex");
    return digest.slice(0, 8) + Buffer.from(place).toString("base64url");
  }

  cursorAfter(lastItem: unknown): string {
    return this.#cursorAt(
      JSON.stringify(this.#call.command.declaration.key?.(lastItem as never) ?? this.skip + this.size),
    );
  }
}
