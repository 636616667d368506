import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { TooLargeError, type Writer } from "../../foundations/codec/writer.ts";
import { failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { MASK } from "../../foundations/contract/revealed.ts";
import type { Run } from "../declaration/model.ts";
import { toFailure } from "../run/failures.ts";
import type { AnswerSchemas } from "./answer.ts";
import type { Destination } from "./batches.ts";
import { toOutputFailure } from "./errors.ts";
import { Page } from "./page.ts";
import { reveal, revealedIn } from "./reveal.ts";
import { maxOutputOf } from "./subject.ts";
import { writerFor } from "./writers.ts";

const AS_EVENT = { prefix: '{"type":"item","data":', suffix: "}\n" };
const IN_ARRAY = { prefix: "", suffix: "," };

/** Checks a command's items and data on their way out. */
export class Result {
  emitted = 0;
  /** A secret was masked in an item or in the data. */
  redacted = false;
  /** The data holds a mask, whoever put it there. */
  masked = false;
  readonly page: Page | undefined;
  readonly schemaVersion: string;
  readonly #run: Run;
  readonly #answer: AnswerSchemas;
  readonly #limit: number;
  readonly #destination: Destination;
  /** A page that is not streamed: its items, each followed by a comma. */
  #keptItems: ByteSink | undefined;
  #loosened: JsonSchema | undefined;
  #writers: { redacting: boolean; item?: Writer; whole?: Writer } = { redacting: false };

  /** Without a `destination`, a list's items are kept for the envelope. */
  constructor(run: Run, answer: AnswerSchemas, destination: Destination | undefined) {
    const { call } = run;
    this.#run = run;
    this.#answer = answer;
    this.#limit = maxOutputOf(call);
    this.#destination = destination ?? { add: (write, item) => this.#keep(write, item) };
    this.schemaVersion = answer.schemaVersion;
    this.page = call.manifest.list ? new Page(run, (item, out) => this.#writeWhole(item, out)) : undefined;
    // The writer is compiled now, so that a quick run can exit before its watchdog starts. A start delays the exit.
    if (call.manifest.effect === "read" && !this.page && !this.#redacts) this.#dataWriter();
  }

  loosen(change: ((output: JsonSchema) => JsonSchema) | undefined): void {
    this.#loosened = change?.(this.#answer.output);
  }

  get #kept(): ByteSink {
    this.#keptItems ??= new ByteSink();
    return this.#keptItems;
  }

  /** Content is redacted as bytes, before it is cut into items or put into base64. */
  get #redacts(): boolean {
    const { secrets, manifest } = this.#run.call;
    return secrets.any && !manifest.content;
  }

  readonly #redact = (text: string): string => {
    const shown = this.#run.call.secrets.redact(text);
    if (shown !== text) this.redacted = true;
    else if (text.includes(MASK)) this.masked = true;
    return shown;
  };

  #compile(json: JsonSchema | undefined, frame: typeof IN_ARRAY, redact: (text: string) => string): Writer {
    if (!json) throw failure("INVALID_OUTPUT", "The command emitted an item but declares no `item` schema.");
    const { earlier } = this.#answer;
    const source = earlier?.item ?? this.#run.call.command.declaration.item;
    const write = writerFor(json, { ...frame, source, redact: this.#redacts ? redact : undefined });
    const toItem = earlier?.toItem;
    return toItem ? (value, out, limit) => write(toItem(value as never), out, limit) : write;
  }

  #writeWhole(item: unknown, out: ByteSink): void {
    this.#writers.whole ??= this.#compile(this.#answer.wholeItem, IN_ARRAY, this.#run.call.secrets.redact);
    this.#writers.whole(item, out, this.#limit);
  }

  emit(item: unknown): void | Promise<void> {
    const { call, lifetime } = this.#run;
    // A handler may learn its first secret at any time.
    if (this.#writers.redacting !== call.secrets.any) this.#writers = { redacting: call.secrets.any };
    try {
      if (this.page && !this.page.admits(item)) return;
      const writers = this.#writers;
      writers.item ??= this.#compile(
        this.#answer.item,
        call.options.format === "ndjson" ? AS_EVENT : IN_ARRAY,
        this.#redact,
      );
      const paused = this.#destination.add(writers.item, item, this.#limit);
      this.emitted++;
      return paused;
    } catch (thrown) {
      if (thrown === lifetime.stopReason) throw thrown;
      // The run fails even if the handler catches this: a stream with a hole in it must not end well.
      const reason = toFailure(toOutputFailure(thrown, `item ${this.emitted + 1}`, call), call.secrets.redact);
      lifetime.cancel(reason);
      throw reason;
    }
  }

  /** Items that this format leaves out are still checked, so that a run ends the same way in every format. */
  #keep<Item>(write: (item: Item, out: ByteSink, limit: number) => void, item: Item): void {
    const out = this.#kept;
    const { redacted } = this;
    write(item, out, this.#limit + (this.#run.call.options.format === "text" ? out.length : 0));
    if (this.page) return;
    out.length = 0;
    this.redacted = redacted;
  }

  #dataWriter(): Writer {
    const redact = this.#redacts ? this.#redact : undefined;
    if (this.#loosened) return writerFor(this.#loosened, { redact });
    const source = this.#answer.earlier?.output ?? this.#run.call.command.declaration.output;
    return writerFor(this.#answer.output, { source, redact });
  }

  /** Gives the paths of the secrets that it wrote in clear. */
  writeData(data: unknown, out: ByteSink, limit: number, mayReveal: boolean): string[] {
    if (this.page) {
      if (this.#kept.length > limit) throw new TooLargeError();
      out.text('{"items":[');
      out.append(this.#kept.view().subarray(0, -1));
      out.text("]}");
      return [];
    }
    const { command, secrets } = this.#run.call;
    const toData = this.#answer.earlier?.toData;
    const value = toData ? toData(data as never) : data;
    const revealed = revealedIn(value, command.declaration.reveals);
    secrets.add(revealed.map(([, secret]) => secret));
    const start = out.length;
    this.#dataWriter()(value, out, limit);
    return mayReveal ? reveal(revealed, out, start) : [];
  }
}
