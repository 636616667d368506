import type { WarningEvent } from "../../foundations/contract/events.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Run } from "../tool/run.ts";
import { makePublic } from "./errors.ts";

/** A run's warnings. All reach the stream; the envelope and stderr get the first ones and a count of the rest. */
export class Warnings {
  readonly #run: Run;
  readonly #kept: string[] = [];
  #more = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  add(event: WarningEvent): void {
    const run = this.#run;
    const message = makePublic(event.message ?? "", run);
    if (run.stream) {
      run.start();
      run.stream.event({ ...event, message });
    }
    if (this.#kept.length === LIMITS.warnings) return void this.#more++;
    const line = `${event.code}: ${message}`;
    this.#kept.push(line);
    run.renderer.note(line, "warning");
  }

  lines(): string[] {
    if (this.#more === 0) return this.#kept;
    return [
      ...this.#kept,
      `MORE_WARNINGS: ${this.#run.translate("{count} more are not shown.", { count: this.#more })}`,
    ];
  }

  noteTheRest(): void {
    if (this.#more > 0) this.#run.renderer.note(this.lines().at(-1) as string, "warning");
  }
}
