import type { Envelope, Json, Meta } from "../../foundations/contract/envelope.ts";
import type { ToolEvent, WarningEvent } from "../../foundations/contract/events.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import type { Failure } from "../../foundations/contract/failure.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import type { Call } from "../declaration/model.ts";
import { toFailure } from "../run/failures.ts";
import type { LastWords, OverseenOutput } from "../run/host.ts";
import type { Ending, Lifetime } from "../run/lifetime.ts";
import type { Cause, Paging, Sink } from "../run/sink.ts";
import type { AnswerSchemas } from "./answer.ts";
import { Batches } from "./batches.ts";
import { makePublic, sayLastWords } from "./errors.ts";
import { EventStream, terminalEvent } from "./event-stream.ts";
import { FailedParts } from "./failed-parts.ts";
import { lastWordsOf } from "./last-words.ts";
import { conclude, envelopeOf, exitCodeOf, type Outcome, outcomeOf, startedEvent, type Tally } from "./outcome.ts";
import { debug, plainRenderer, type Renderer } from "./renderer.ts";
import { Result } from "./result.ts";
import { Stdout } from "./stdout.ts";
import type { Subject } from "./subject.ts";
import { ITEM_TOO_LATE, REDACTED, Warnings } from "./warnings.ts";

/** The sink of a run. It alone keeps count of what the run has said, and it writes the ending. */
export class Output implements Sink, OverseenOutput {
  #subject: Subject;
  #renderer: Renderer;
  #stream: EventStream | undefined;
  /** In text mode, the rows or bytes that go out while the run lasts. */
  #shown: Batches | undefined;
  #result: Result | undefined;
  readonly #lifetime: Lifetime;
  readonly #stdout: Stdout;
  readonly #warnings = new Warnings();
  readonly #failed = new FailedParts();
  readonly #meta: Meta = {};
  #started = false;
  #takenOver = false;
  #progress = 0;
  #counts: { completed?: number; failed?: number | undefined } = {};
  #applied: (() => unknown) | undefined;
  #relayed: Outcome | undefined;
  #childExit: number | undefined;
  #itemTooLate = false;

  readonly #write = (chunk: string | Uint8Array): void => this.#stdout.write(chunk);

  constructor(subject: Subject, lifetime: Lifetime) {
    const { host, options } = subject;
    this.#subject = subject;
    this.#lifetime = lifetime;
    this.#stdout = new Stdout(host.stdout, (reason) => lifetime.cancel(reason));
    this.#renderer = plainRenderer(subject);
    if (options.format === "ndjson") this.#stream = new EventStream(this.#write, host.overseer);
  }

  /** Takes a fuller description of the call, which the ending will use. */
  describe(subject: Subject): void {
    if (subject.options.format !== this.#subject.options.format) this.#renderer = plainRenderer(subject);
    this.#subject = subject;
  }

  async loadTextViews(): Promise<void> {
    this.#renderer = (await import("./text-renderer.ts")).textRenderer(this.#subject, this.#stdout);
  }

  /** From here on, items and data are held to `answer`. It refuses a bad cursor. */
  expect(call: Call, answer: AnswerSchemas): void {
    this.#shown = this.#renderer.rows?.(call);
    this.#result = new Result({ call, sink: this, lifetime: this.#lifetime }, answer, this.#stream ?? this.#shown);
  }

  get paging(): Paging | undefined {
    return this.#result?.page;
  }

  get emitted(): number {
    return this.#result?.emitted ?? 0;
  }

  loosen(change: ((output: JsonSchema) => JsonSchema) | undefined): void {
    this.#result?.loosen(change);
  }

  start(fields?: Record<string, Json>): void {
    if (this.#started) return;
    this.#started = true;
    if (!this.#stream) return;
    const head = startedEvent(this.#tally());
    this.#stream.event({ ...head, ...fields, ...head });
    if (!this.#lifetime.finished) this.#stream.flush();
  }

  readonly item = (item: unknown): void | Promise<void> => {
    if (!this.#started) this.start();
    if (!this.#lifetime.stopped) return this.#result?.emit(item);
    this.#lifetime.throwIfStopped();
    if (!this.#itemTooLate) {
      this.warn({ ...ITEM_TOO_LATE, message: this.#subject.translate(ITEM_TOO_LATE.message) }, true);
    }
    this.#itemTooLate = true;
  };

  bytes(chunk: Uint8Array): void | Promise<void> {
    this.#shown ??= new Batches((batch) => {
      this.clear();
      this.#write(batch);
    }, this.#subject.host.overseer);
    return this.#shown.add((bytes, out) => out.append(bytes), chunk, Number.POSITIVE_INFINITY);
  }

  progress(completed: number, total?: number): void {
    if (this.#lifetime.stopped || !(completed >= this.#progress && completed <= Number.MAX_SAFE_INTEGER)) return;
    this.#progress = Math.floor(completed);
    const known = total !== undefined && total >= 0 && total <= Number.MAX_SAFE_INTEGER;
    const whole = known ? Math.max(Math.ceil(total), this.#progress) : undefined;
    this.start();
    this.#stream?.progress(this.#progress, whole);
    this.#renderer.progress?.(this.#progress, whole, this.#subject);
    this.#subject.options.onProgress?.(this.#progress, whole);
  }

  warn(event: WarningEvent, failed: boolean | Cause = false): void {
    // A handler that catches the throw from `emit` and reports it has not failed: the rest belongs to the next page.
    const isPageFull = this.#result?.page?.nextCursor !== undefined;
    if (this.#lifetime.finished || (isPageFull && event.code !== "CLEANUP_FAILED")) return;
    if (failed === true) this.#failed.addReport(this.#subject.manifest?.errors[event.code]?.retryable === true);
    else if (failed) this.#failed.addStep(failed);
    this.#addWarning(event);
  }

  #addWarning(event: WarningEvent): void {
    const message = makePublic(event.message ?? "", this.#subject);
    this.start();
    this.#stream?.event({ ...event, message });
    const line = `${event.code}: ${message}`;
    if (this.#warnings.keep(line)) this.#renderer.note(line, "warning");
  }

  log(line: string): void {
    this.#renderer.note(this.#subject.secrets.redact(line), "log");
  }

  announce(meta: Meta): void {
    Object.assign(this.#meta, meta);
  }

  count(completed: number, failed?: number): void {
    this.#counts = { completed, failed };
  }

  applied(data: (() => unknown) | undefined): void {
    this.#applied = data;
  }

  async confirm(data: unknown): Promise<boolean | undefined> {
    if (!this.#renderer.confirm || !this.#subject.host.interactive) return undefined;
    const shown = envelopeOf(conclude(this.#tally(), { data })).data;
    return this.#renderer.confirm(shown, this.#subject, this.#lifetime.signal);
  }

  async ask(flag: Flag): Promise<string | undefined> {
    if (!this.#renderer.ask || !this.#subject.host.interactive) return undefined;
    return this.#renderer.ask(flag, this.#lifetime.signal);
  }

  forward(event: ToolEvent): void {
    if (event.type === "completed") this.count(event.completed, event.failed);
    if (event.type === "completed" || event.type === "failed" || (event.type === "started" && this.#started)) return;
    if (event.type === "started") this.#started = true;
    else this.start();
    this.#stream?.event(event);
  }

  relay(envelope: Envelope, exitCode: number): void {
    this.#relayed = outcomeOf(envelope, exitCode);
  }

  takeOver(): (chunk: string | Uint8Array) => void {
    this.#takenOver = true;
    this.#stream = undefined;
    return this.#write;
  }

  yieldTerminal(): void {
    this.flush();
    this.clear();
  }

  exitAs(code: number): void {
    this.#childExit = code;
  }

  get takenOver(): boolean {
    return this.#takenOver;
  }

  flush(): void {
    (this.#stream ?? this.#shown)?.flush();
  }

  clear(): void {
    this.#renderer.clear?.();
  }

  lastWords(): LastWords {
    return lastWordsOf(this.#tally(), this.#stream !== undefined, this.#lifetime.timedOut());
  }

  #tally(): Tally {
    const subject = this.#subject;
    const warnings = this.#warnings.lines(subject.translate);
    return { subject, result: this.#result, meta: this.#meta, warnings, failed: this.#failed, applied: this.#applied };
  }

  #writeEnding(outcome: Outcome): void {
    if (this.#stream) {
      this.#stream.close();
      const { completed = this.emitted || this.#progress, failed = this.#failed.count } = this.#counts;
      this.#write(terminalEvent(outcome, completed, failed));
    } else if (this.#subject.options.format === "json" && !this.#takenOver) {
      outcome.envelope.text("\n");
      this.#stdout.write(outcome.envelope.view());
    }
    this.#shown?.close();
    const { manifest, options } = this.#subject;
    const hasBeenShown = manifest?.content ? options.output === undefined : this.#shown && this.emitted > 0;
    if (this.#stdout.readerGone || (this.#takenOver && !outcome.error)) this.clear();
    else this.#renderer.end(outcome, this.#subject, !hasBeenShown && this.#childExit === undefined);
  }

  #conclude(ending: Ending): Outcome {
    const outcome = conclude(this.#tally(), ending);
    // A stored result was redacted on its way into the journal.
    if (!(this.#result?.redacted || (this.#result?.masked && this.#meta.replayed))) return outcome;
    this.#addWarning({ ...REDACTED, message: this.#subject.translate(REDACTED.message) });
    return conclude(this.#tally(), ending);
  }

  /** Writes the ending. It is synchronous, because exit hooks call it. */
  finish(ending: Ending): Outcome {
    const { host, secrets, translate } = this.#subject;
    const outcome = (!ending.failure && this.#relayed) || this.#conclude(ending);
    try {
      if (ending.failure) debug(this.#subject, ending.failure.cause ?? ending.failure);
      const rest = this.#warnings.rest(translate);
      if (rest) this.#renderer.note(rest, "warning");
      this.start();
    } catch {
      // Losing a note must not cost the envelope.
    }
    const lostBefore = this.#stdout.lost;
    let lost: Failure | undefined;
    try {
      this.#writeEnding(outcome);
      // A write can also fail during the clean-ups, when the run has already been counted a success.
      if (!lostBefore || !ending.failure) lost = this.#stdout.lost;
    } catch (thrown) {
      lost = toFailure(thrown, secrets.redact);
    }
    if (!lost) return { ...outcome, exit: exitCodeOf(outcome, this.#subject, this.#childExit) };
    if (this.#stdout.readerGone) return { ...outcome, exit: lost.exit };
    sayLastWords(host.stderr, lost);
    return { ...outcome, exit: this.#applied ? EXIT.partial : lost.exit };
  }
}
