import type { TextView } from "../text/data-text.ts";
import { guardView } from "../text/guard-view.ts";
import { createScreen, type Screen } from "../text/screen.ts";
import { describeCommand } from "../tool/manifest.ts";
import type { Run } from "../tool/run.ts";
import { envelopeOf } from "./outcome.ts";
import type { Renderer } from "./renderers.ts";

export function screenFor(run: Run): Screen {
  const { host, options } = run;
  const text = options.format === "text";
  const stdout = {
    write: (chunk: string | Uint8Array) => run.write(chunk),
    terminal: text ? host.stdout.terminal : undefined,
  };
  return createScreen({ ...host, stdout }, { color: text && !options.noColor, quiet: options.quiet, t: run.translate });
}

/** An author's view is written for the whole of the current version's data. */
export function viewOf(run: Run): TextView | undefined {
  const { command, options, schemaVersion } = run;
  const text = options.fields || schemaVersion !== command?.shape.schemaVersion ? undefined : command.declaration.text;
  return text && guardView(text as TextView, run.plainInput, run.redact);
}

export function textRenderer(run: Run, screen: Screen): Renderer {
  return {
    progress: (completed, total) => screen.progress(completed, total, run.command?.declaration.progressUnit),
    clear: () => screen.clear(),
    note: (line, kind) => screen.note(line, kind),
    end(outcome) {
      const envelope = envelopeOf(outcome);
      if (run.readerGone || (run.takenOver && envelope.ok)) return screen.clear();
      const command = run.command && describeCommand(run.toolName, run.path, run.command);
      try {
        screen.result(envelope, command, viewOf(run));
      } catch (thrown) {
        // The work is done and its data is sound, so a broken view costs only the looks.
        run.debug(thrown);
        screen.note(
          run.translate("VIEW_FAILED: The command's text view failed, so this is the default one."),
          "warning",
        );
        screen.result(envelope, command, undefined);
      }
    },
  };
}
