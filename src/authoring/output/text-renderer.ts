import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import type { AnyDeclaration } from "../declaration/declaration.ts";
import type { Call } from "../declaration/model.ts";
import type { Channel } from "../run/host.ts";
import type { TextView } from "../text/data-text.ts";
import { guardView } from "../text/guard-view.ts";
import { createScreen, type Screen } from "../text/screen.ts";
import { Batches, type Pace } from "./batches.ts";
import { envelopeOf } from "./outcome.ts";
import { debug, type Renderer } from "./renderer.ts";
import { revealedIn } from "./reveal.ts";
import type { Subject } from "./subject.ts";

export function screenFor({ host, options, translate }: Subject, out: Pick<Channel, "write"> = host.stdout): Screen {
  const text = options.format === "text";
  const stdout: Channel = { write: (chunk) => out.write(chunk), terminal: text ? host.stdout.terminal : undefined };
  return createScreen({ ...host, stdout }, { color: text && !options.noColor, quiet: options.quiet, t: translate });
}

/** Rows wait a moment at first, so that a quick list is one table whose columns fit all of it. */
const ROWS_PACE: Pace = { bytes: 256 * 1024, firstMs: 300 };

/** An author's views are written for the whole of the current version's data. */
function viewsOf({ command, options }: Subject): Pick<AnyDeclaration, "text" | "row"> {
  const current = (options.schemaVersion ?? command?.shape.schemaVersion) === command?.shape.schemaVersion;
  return (current && !options.fields && command?.declaration) || {};
}

function viewOf(subject: Subject, data: unknown): TextView | undefined {
  const { text } = viewsOf(subject);
  const revealed = revealedIn(data, subject.command?.declaration.reveals).map(([, secret]) => secret);
  return text && guardView(text as TextView, subject.plainInput, subject.secrets.redact, revealed);
}

function rowViewOf(call: Call): TextView | undefined {
  const { row } = viewsOf(call);
  if (!row) return undefined;
  const rows: TextView = (items: never[], view) => items.map((item) => `${row(item, view)}\n`).join("");
  return guardView(rows, call.plainInput, call.secrets.redact);
}

export function textRenderer(first: Subject, stdout: Pick<Channel, "write">): Renderer {
  const screen = screenFor(first, stdout);
  let viewFailed = false;

  /** The work is done and its data is sound, so a view that throws is replaced by the default one. */
  function withView(subject: Subject, view: TextView | undefined, show: (view: TextView | undefined) => void): void {
    try {
      show(viewFailed ? undefined : view);
    } catch (thrown) {
      viewFailed = true;
      debug(subject, thrown);
      const message = "VIEW_FAILED: The command's text view failed, so this is the default one.";
      screen.note(subject.translate(message), "warning");
      show(undefined);
    }
  }

  return {
    progress: (completed, total, { command }) => screen.progress(completed, total, command?.declaration.progressUnit),
    clear: screen.clear,
    note: screen.note,
    ask: screen.ask,
    confirm: (data, subject, signal) =>
      screen.confirm(data, subject.manifest as CommandManifest, viewOf(subject, data), signal),
    rows(call) {
      if (!call.manifest.list || viewsOf(call).text) return undefined;
      const showRows = screen.rows(call.manifest);
      const deliver = (batch: Buffer): void => {
        const items = JSON.parse(`[${batch.toString("utf8", 0, batch.length - 1)}]`);
        withView(call, rowViewOf(call), (view) => showRows(items, view));
      };
      return new Batches(deliver, call.host.overseer, ROWS_PACE);
    },
    end(outcome, subject, showsData) {
      const envelope = envelopeOf(outcome);
      if (!showsData) envelope.data = null;
      withView(subject, viewOf(subject, envelope.data), (view) => screen.result(envelope, subject.manifest, view));
    },
  };
}
