import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { compileWriter, TooLargeError } from "../../foundations/codec/writer.ts";
import { failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import type { Command } from "../tool/command.ts";
import type { EarlierVersion, Schema } from "../tool/declaration.ts";
import type { Run } from "../tool/run.ts";
import { toFailure, toOutputFailure } from "./errors.ts";
import type { Page } from "./page.ts";

type Writer = ReturnType<typeof compileWriter>;

/** The schemas that this run answers in, after `--schema-version` and `--fields`. */
export interface Answer {
  output: JsonSchema;
  item?: JsonSchema | undefined;
  earlier?: EarlierVersion<never, never> | undefined;
}

/** Thrown by `emit` to stop a list handler once the page is full. */
const PAGE_FULL = new Error("The page is full.");

// A server answers the same command many times, and compiling costs more than a call.
const compiled = new WeakMap<JsonSchema, Map<string, Writer>>();

export function writerFor(run: Run, json: JsonSchema, source: Schema | undefined, prefix = "", suffix = ""): Writer {
  if (run.secrets.any) return compileWriter(json, { source, prefix, suffix, redact: run.redact });
  const writers = compiled.get(json) ?? new Map<string, Writer>();
  const writer = writers.get(prefix + suffix) ?? compileWriter(json, { source, prefix, suffix });
  compiled.set(json, writers.set(prefix + suffix, writer));
  return writer;
}

/** Checks a command's items and data on their way out. */
export class Result {
  emitted = 0;
  readonly page: Page | undefined;
  readonly #run: Run;
  readonly #command: Command;
  readonly #answer: Answer;
  #writeItem: Writer | undefined;
  #redacting = false;
  #skipped = 0;
  #nextCursor: string | undefined;
  #discarded: ByteSink | undefined;

  constructor(run: Run, command: Command, answer: Answer, page: Page | undefined) {
    this.#run = run;
    this.#command = command;
    this.#answer = answer;
    this.page = page;
  }

  #compileItemWriter(): Writer {
    const { item, earlier } = this.#answer;
    if (!item) throw failure("INVALID_OUTPUT", "The command emitted an item but declares no `item` schema.");
    const [prefix, suffix] = this.#run.stream ? ['{"type":"item","data":', "}\n"] : ["", ","];
    const write = writerFor(this.#run, item, earlier?.item ?? this.#command.declaration.item, prefix, suffix);
    const toItem = earlier?.toItem;
    this.#redacting = this.#run.secrets.any;
    this.#run.start();
    this.#writeItem = toItem ? (value, out, limit) => write(toItem(value as never), out, limit) : write;
    return this.#writeItem;
  }

  readonly emit = (item: unknown): void | Promise<void> => {
    const { page } = this;
    const run = this.#run;
    if (run.stopped) return run.throwIfStopped();
    if (page) {
      if (this.#skipped < page.skip) return void this.#skipped++;
      if (this.emitted === page.size) {
        run.meta.nextCursor = this.#nextCursor;
        run.stop({ data: undefined }, PAGE_FULL);
        throw PAGE_FULL;
      }
    }
    try {
      const write =
        this.#writeItem && this.#redacting === run.secrets.any ? this.#writeItem : this.#compileItemWriter();
      const paused = run.stream ? run.stream.line(write, item, run.maxOutput) : this.#keep(write, item);
      // The key is read now, because a handler may change the same object to make its next item.
      if (this.emitted + 1 === page?.size) this.#nextCursor = page.cursorAfter(item);
      this.emitted++;
      return paused;
    } catch (thrown) {
      // The run fails even if the handler catches this: a stream with a hole in it must not end well.
      const reason = toFailure(toOutputFailure(thrown, `item ${this.emitted + 1}`, run.maxOutput), run.redact);
      run.cancel(reason);
      throw reason;
    }
  };

  /** Items that this format leaves out are still checked, so that a run ends the same way in every format. */
  #keep(write: Writer, item: unknown): void {
    this.#discarded ??= new ByteSink();
    this.#discarded.length = 0;
    const out = this.page?.items ?? this.#discarded;
    write(item, out, this.#run.maxOutput + (this.#run.options.format === "text" ? out.length : 0));
  }

  writeData(data: unknown, out: ByteSink, limit: number): void {
    const { output, earlier } = this.#answer;
    if (!this.page) {
      const write = writerFor(this.#run, output, earlier?.output ?? this.#command.declaration.output);
      write(earlier?.toData ? earlier.toData(data as never) : data, out, limit);
      return;
    }
    if (this.page.items.length > limit) throw new TooLargeError();
    out.text('{"items":[');
    out.append(this.page.items.view().subarray(0, -1));
    out.text("]}");
  }
}
