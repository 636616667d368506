import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import type { Channel } from "../run/host.ts";
import type { TextView } from "../text/data-text.ts";
import { guardView } from "../text/guard-view.ts";
import { createScreen, type Screen } from "../text/screen.ts";
import { envelopeOf } from "./outcome.ts";
import { debug, type Renderer } from "./renderer.ts";
import type { Subject } from "./subject.ts";

export function screenFor({ host, options, translate }: Subject, out: Pick<Channel, "write"> = host.stdout): Screen {
  const text = options.format === "text";
  const stdout: Channel = { write: (chunk) => out.write(chunk), terminal: text ? host.stdout.terminal : undefined };
  return createScreen({ ...host, stdout }, { color: text && !options.noColor, quiet: options.quiet, t: translate });
}

/** An author's view is written for the whole of the current version's data. */
function viewOf({ command, options, plainInput, secrets }: Subject): TextView | undefined {
  const current = (options.schemaVersion ?? command?.shape.schemaVersion) === command?.shape.schemaVersion;
  const text = options.fields || !current ? undefined : command?.declaration.text;
  return text && guardView(text as TextView, plainInput, secrets.redact);
}

export function textRenderer(first: Subject, stdout: Pick<Channel, "write">): Renderer {
  const screen = screenFor(first, stdout);
  return {
    progress: (completed, total, { command }) => screen.progress(completed, total, command?.declaration.progressUnit),
    clear: screen.clear,
    note: screen.note,
    ask: screen.ask,
    confirm: (data, subject, signal) =>
      screen.confirm(data, subject.manifest as CommandManifest, viewOf(subject), signal),
    end(outcome, subject) {
      const envelope = envelopeOf(outcome);
      try {
        screen.result(envelope, subject.manifest, viewOf(subject));
      } catch (thrown) {
        // The work is done and its data is sound, so a broken view costs only the looks.
        debug(subject, thrown);
        const message = "VIEW_FAILED: The command's text view failed, so this is the default one.";
        screen.note(subject.translate(message), "warning");
        screen.result(envelope, subject.manifest, undefined);
      }
    },
  };
}
