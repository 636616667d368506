import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { MASK } from "../../foundations/contract/revealed.ts";
import { visible } from "../../foundations/display/visible.ts";
import { escapeRegExp } from "../../foundations/secrets/secrets.ts";
import type { TextView } from "./data-text.ts";

/** Each costs one search of the view's text. */
const MULTILINE_INPUTS = 1000;

/** A view can reach the input and the secrets without its data, so what it returns is searched for both. */
export function guardView(
  text: TextView,
  input: unknown,
  redact: (text: string) => string,
  revealed: readonly string[] = [],
): TextView {
  const kept = new RegExp(
    `(${[MASK, ...revealed.flatMap((secret) => secret.split(/\r?\n/)).filter(Boolean)].map(escapeRegExp).join("|")})`,
  );
  return (data, view) => {
    const multiline = new Map<string, string>();
    mapStrings(input, (value) => {
      if (multiline.size < MULTILINE_INPUTS && value.trimEnd().includes("\n")) multiline.set(visible(value), value);
      return value;
    });
    const lines = (value: string): string[] => {
      multiline.delete(visible(value));
      return view.lines(value);
    };
    let shown = text(data, { ...view, lines });
    if (typeof shown !== "string") return shown;
    // The data is redacted already, and a short secret may be part of the mask itself.
    shown = shown
      .split(kept)
      .map((part, index) => (index % 2 ? part : redact(part)))
      .join("");
    for (const [spelled, value] of multiline) shown = shown.replaceAll(value, () => spelled);
    return shown;
  };
}
