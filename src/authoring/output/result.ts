import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { compileWriter, TooLargeError } from "../../foundations/codec/writer.ts";
import { failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import type { Schema } from "../declaration/declaration.ts";
import type { Call } from "../declaration/model.ts";
import { toFailure } from "../run/failures.ts";
import type { Lifetime } from "../run/lifetime.ts";
import type { Secrets } from "../run/secrets.ts";
import type { Answer } from "./answer.ts";
import { toOutputFailure } from "./errors.ts";
import type { EventStream } from "./event-stream.ts";
import type { Page } from "./page.ts";
import { maxOutputOf } from "./subject.ts";

type Writer = ReturnType<typeof compileWriter>;

/** Thrown by `emit` to stop a list handler once the page is full. */
const PAGE_FULL = new Error("The page is full.");

// A server answers the same command many times, and compiling costs more than a call.
const compiled = new WeakMap<JsonSchema, Map<string, Writer>>();

export function writerFor(
  secrets: Secrets,
  json: JsonSchema,
  source: Schema | undefined,
  prefix = "",
  suffix = "",
): Writer {
  if (secrets.any) return compileWriter(json, { source, prefix, suffix, redact: secrets.redact });
  const writers = compiled.get(json) ?? new Map<string, Writer>();
  const writer = writers.get(prefix + suffix) ?? compileWriter(json, { source, prefix, suffix });
  compiled.set(json, writers.set(prefix + suffix, writer));
  return writer;
}

/** Checks a command's items and data on their way out. */
export class Result {
  emitted = 0;
  /** Set once the page is full and another item has come. */
  nextCursor: string | undefined;
  readonly page: Page | undefined;
  readonly answer: Answer;
  readonly #call: Call;
  readonly #lifetime: Lifetime;
  readonly #stream: EventStream | undefined;
  readonly #limit: number;
  #writeItem: Writer | undefined;
  #redacting = false;
  #skipped = 0;
  #nextCursor: string | undefined;
  #discarded: ByteSink | undefined;

  constructor(call: Call, answer: Answer, page: Page | undefined, lifetime: Lifetime, stream: EventStream | undefined) {
    this.#call = call;
    this.#lifetime = lifetime;
    this.#stream = stream;
    this.#limit = maxOutputOf(call);
    this.answer = answer;
    this.page = page;
  }

  #compileItemWriter(): Writer {
    const { item, earlier } = this.answer;
    if (!item) throw failure("INVALID_OUTPUT", "The command emitted an item but declares no `item` schema.");
    const [prefix, suffix] = this.#stream ? ['{"type":"item","data":', "}\n"] : ["", ","];
    const write = writerFor(
      this.#call.secrets,
      item,
      earlier?.item ?? this.#call.command.declaration.item,
      prefix,
      suffix,
    );
    const toItem = earlier?.toItem;
    this.#redacting = this.#call.secrets.any;
    this.#writeItem = toItem ? (value, out, limit) => write(toItem(value as never), out, limit) : write;
    return this.#writeItem;
  }

  emit(item: unknown): void | Promise<void> {
    const { page } = this;
    const lifetime = this.#lifetime;
    const { secrets } = this.#call;
    if (lifetime.stopped) return lifetime.throwIfStopped();
    if (page) {
      if (this.#skipped < page.skip) return void this.#skipped++;
      if (this.emitted === page.size) {
        this.nextCursor = this.#nextCursor;
        lifetime.stop({ data: undefined }, PAGE_FULL);
        throw PAGE_FULL;
      }
    }
    try {
      const write = this.#writeItem && this.#redacting === secrets.any ? this.#writeItem : this.#compileItemWriter();
      const paused = this.#stream ? this.#stream.line(write, item, this.#limit) : this.#keep(write, item);
      // The key is read now, because a handler may change the same object to make its next item.
      if (this.emitted + 1 === page?.size) this.#nextCursor = page.cursorAfter(item);
      this.emitted++;
      return paused;
    } catch (thrown) {
      // The run fails even if the handler catches this: a stream with a hole in it must not end well.
      const reason = toFailure(toOutputFailure(thrown, `item ${this.emitted + 1}`, this.#limit), secrets.redact);
      lifetime.cancel(reason);
      throw reason;
    }
  }

  /** Items that this format leaves out are still checked, so that a run ends the same way in every format. */
  #keep(write: Writer, item: unknown): void {
    this.#discarded ??= new ByteSink();
    this.#discarded.length = 0;
    const out = this.page?.items ?? this.#discarded;
    write(item, out, this.#limit + (this.#call.options.format === "text" ? out.length : 0));
  }

  writeData(data: unknown, out: ByteSink, limit: number): void {
    const { output, earlier } = this.answer;
    if (!this.page) {
      const write = writerFor(this.#call.secrets, output, earlier?.output ?? this.#call.command.declaration.output);
      write(earlier?.toData ? earlier.toData(data as never) : data, out, limit);
      return;
    }
    if (this.page.items.length > limit) throw new TooLargeError();
    out.text('{"items":[');
    out.append(this.page.items.view().subarray(0, -1));
    out.text("]}");
  }
}
