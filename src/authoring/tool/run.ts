import type { Envelope, Json, Meta } from "../../foundations/contract/envelope.ts";
import type { WarningEvent } from "../../foundations/contract/events.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { type Failure, failure, fill } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { cancellation, sayLastWords, toFailure } from "../output/errors.ts";
import { EventStream } from "../output/event-stream.ts";
import { conclude, type Ending, envelopeOf, type Outcome, outcomeOf } from "../output/outcome.ts";
import { plainRenderer, type Renderer } from "../output/renderers.ts";
import type { Result } from "../output/result.ts";
import { Stdout } from "../output/stdout.ts";
import { Warnings } from "../output/warnings.ts";
import type { Screen } from "../text/screen.ts";
import type { Command } from "./command.ts";
import type { Context } from "./context.ts";
import { type Body, withinCommand } from "./execute.ts";
import type { Host } from "./host.ts";
import { Lifetime } from "./lifetime.ts";
import { describeCommand } from "./manifest.ts";
import type { RunOptions } from "./options.ts";
import { Secrets } from "./secrets.ts";
import type { ToolSettings } from "./tool.ts";
import type { Translate } from "./translate.ts";

/** One execution, from its arguments to its single ending. */
export class Run {
  readonly tool: ToolSettings;
  readonly host: Host;
  readonly options: RunOptions;
  readonly secrets: Secrets = new Secrets();
  readonly redact: (text: string) => string = this.secrets.redact;
  readonly meta: Meta = {};
  readonly warnings: Warnings = new Warnings(this);
  readonly lifetime: Lifetime;
  readonly outcome: Promise<Outcome>;
  path: readonly string[] = [];
  command: Command | undefined;
  schemaVersion = "1";
  /** The input before its schema's transforms, without secrets. */
  plainInput: Record<string, Json> = {};
  translate: Translate = fill;
  renderer: Renderer = plainRenderer(this);
  stream: EventStream | undefined;
  screen: Screen | undefined;
  result: Result | undefined;
  /** The count in the `completed` event, where it is neither the items emitted nor the last progress. */
  completed: number | undefined;
  failed = 0;
  /** Set once a step has been applied. From then on a failure exits 5 with this data, and a long report is cut. */
  partialData: (() => unknown) | undefined;
  /** When the run must end, as `Date.now()` counts. */
  deadline: number | undefined;
  started = false;
  /** No more items are wanted. */
  stopped = false;
  takenOver = false;
  readonly #stdout: Stdout;
  readonly #began = Date.now();
  #progress = 0;
  #relayed: Outcome | undefined;

  constructor(tool: ToolSettings, host: Host, options: RunOptions) {
    this.tool = tool;
    this.host = host;
    this.options = options;
    this.#stdout = new Stdout(host.stdout, (reason) => this.cancel(reason));
    if (options.format === "ndjson") this.stream = new EventStream(this);
    const cancel = (): void => this.cancel(cancellation());
    let deliver: (outcome: Outcome) => void;
    this.outcome = new Promise((resolve) => {
      deliver = resolve;
    });
    this.lifetime = new Lifetime({
      finish: (ending) => {
        host.signal?.removeEventListener("abort", cancel);
        deliver(this.#finish(ending));
      },
      cleanUpFailed: (thrown) =>
        this.warn({ type: "warning", code: "CLEANUP_FAILED", message: toFailure(thrown, this.redact).message }),
    });
    if (host.signal?.aborted) cancel();
    else host.signal?.addEventListener("abort", cancel);
  }

  get toolName(): string {
    return this.tool.name;
  }

  get operation(): string {
    return [this.tool.name, ...this.path].join(".");
  }

  get maxOutput(): number {
    return this.options.maxOutput ?? LIMITS.outputBytes;
  }

  get completedCount(): number {
    return this.completed ?? (this.result?.emitted || this.#progress);
  }

  /** Does the run's work. Whatever it returns or throws becomes the ending, unless another came first. */
  async perform(work: () => Promise<unknown>): Promise<Outcome> {
    const settle = async (): Promise<void> => {
      let ending: Ending;
      try {
        ending = { data: await work() };
      } catch (thrown) {
        ending = { failure: toFailure(thrown, this.redact) };
      }
      await this.host.overseer?.settled();
      this.stopped = true;
      this.lifetime.settle(ending);
    };
    void settle();
    return this.outcome;
  }

  setDeadline(ms: number): void {
    this.deadline = this.#began + ms;
    const timer = this.lifetime.after(this.deadline - Date.now(), () => this.cancel(this.timedOut()));
    // Under `main` an idle event loop must be seen to drain; elsewhere the deadline is all that ends such a run.
    if (this.host.overseer) timer.unref();
  }

  timedOut(): Failure {
    const seconds = ((this.deadline ?? 0) - this.#began) / 1000;
    return failure("TIMEOUT", "The run did not finish within {seconds} s.", {
      values: { seconds },
      hint: "Allow more time with --timeout.",
    });
  }

  stop(ending: Ending, reason: Error): void {
    this.stopped = true;
    this.lifetime.stop(ending, reason);
  }

  cancel(reason: Failure): void {
    this.stop({ failure: reason }, reason);
  }

  throwIfStopped(): void {
    if (this.lifetime.stopReason) throw this.lifetime.stopReason;
  }

  /** Writes to stdout. Once that fails, the work stops and nothing more is written. */
  write(chunk: string | Uint8Array): void {
    this.#stdout.write(chunk);
  }

  get readerGone(): boolean {
    return this.#stdout.readerGone;
  }

  startedEvent(): object {
    const { schemaVersion, operation, meta } = this;
    return { type: "started", schemaVersion, operation, ...(meta.operationId && { operationId: meta.operationId }) };
  }

  start(fields?: object): void {
    if (this.started) return;
    this.started = true;
    const head = this.startedEvent();
    this.stream?.event({ ...head, ...fields, ...head });
    if (!this.lifetime.finished) this.stream?.flush();
  }

  progress(completed: number, total?: number): void {
    if (this.stopped || !(completed >= this.#progress && completed <= Number.MAX_SAFE_INTEGER)) return;
    this.#progress = Math.floor(completed);
    const known = total !== undefined && total >= 0 && total <= Number.MAX_SAFE_INTEGER;
    const whole = known ? Math.max(Math.ceil(total), this.#progress) : undefined;
    if (this.stream) {
      this.start();
      this.stream.progress(this.#progress, whole);
    }
    this.renderer.progress?.(this.#progress, whole);
  }

  /** Takes an event whose own fields are already checked and redacted. */
  warn(event: WarningEvent): void {
    if (!this.lifetime.finished) this.warnings.add(event);
  }

  debug(thrown: unknown): void {
    if (this.options.debug)
      this.host.stderr.write(`${this.redact(process.getBuiltinModule("node:util").inspect(thrown))}\n`);
  }

  /** In text mode at a terminal, shows `data` and asks whether to go on. Elsewhere nobody can be asked. */
  async confirm(data: unknown): Promise<boolean | undefined> {
    if (!this.screen || !this.host.interactive || !this.command) return undefined;
    const { viewOf } = await import("../output/text-renderer.ts");
    const shown = envelopeOf(conclude(this, { data })).data;
    return this.screen.confirm(
      shown,
      describeCommand(this.toolName, this.path, this.command),
      viewOf(this),
      this.lifetime.signal,
    );
  }

  /** Runs `body` with another command's validated input and its middleware's context. */
  within<T>(
    path: readonly string[],
    plainInput: Record<string, Json>,
    body: (command: Command, input: unknown, ctx: Context) => Promise<T>,
  ): Promise<T> {
    return withinCommand(this, path, plainInput, body as Body) as Promise<T>;
  }

  /** Ends with another tool's envelope and exit code, if the handler then returns. */
  relay(envelope: Envelope, exitCode: number): void {
    this.#relayed = outcomeOf(envelope, exitCode);
  }

  /** Sends another tool's event as it is. Its `started` stands for this run's. */
  forward(event: { type: string }): void {
    if (event.type === "started" && this.started) return;
    if (event.type === "started") this.started = true;
    else this.start();
    this.stream?.event(event);
  }

  /** Hands stdout to the handler, for a protocol or a script. Only a failure is reported after this, on stderr. */
  takeOver(): void {
    this.takenOver = true;
    this.stream = undefined;
  }

  #finish(ending: Ending): Outcome {
    this.stopped = true;
    this.host.overseer?.ending();
    let outcome = (!ending.failure && this.#relayed) || conclude(this, ending);
    try {
      if (ending.failure) this.debug(ending.failure.cause ?? ending.failure);
      this.warnings.noteTheRest();
      this.start();
    } catch {
      // Losing a note must not cost the envelope.
    }
    const lostBefore = this.#stdout.lost;
    let lost: Failure | undefined;
    try {
      this.renderer.end(outcome);
      if (!lostBefore) lost = this.#stdout.lost;
    } catch (thrown) {
      lost = toFailure(thrown, this.redact);
    }
    if (lost) {
      outcome = { ...outcome, exit: this.partialData && !this.readerGone ? EXIT.partial : lost.exit };
      if (!this.readerGone) sayLastWords(this.host.stderr, lost);
    }
    this.host.overseer?.ended(outcome.exit);
    return outcome;
  }
}
