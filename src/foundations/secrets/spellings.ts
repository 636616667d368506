/** A shorter line of a secret, such as a brace, gives nothing away and would mask ordinary text. */
const TELLING_LINE_LENGTH = 16;
/** A shorter run of base64 or hexadecimal digits turns up by chance. */
const SHORTEST = { base64: 4, hex: 6 };
/** Mail and the `base64` program break long lines, so a long run is also recognised piece by piece. */
const PIECES = /.{20}/g;
const HTML: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function escaped(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1);
  const url = encodeURIComponent(text);
  const doubled = text.replaceAll("\\", "\\\\");
  return [
    json,
    JSON.stringify(json).slice(1, -1),
    json.replaceAll("/", "\\/"),
    json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    doubled,
    doubled.replaceAll("'", "\\'"),
    text.replaceAll("'", "'\\''"),
    text.replace(/[&<>"']/g, (character) => HTML[character] as string),
    url,
    url.replace(/%../g, (code) => code.toLowerCase()),
    encodeURI(text),
    new URLSearchParams({ "": text }).toString().slice(1),
    Object.assign(new URL("http://host"), { password: text }).password,
  ];
}

/**
 * Base64 turns three bytes into four digits, so a secret inside a longer text has three spellings, by where it starts.
 * The digits at each end are left out, because they depend on the bytes beside it.
 */
function inBase64(bytes: Buffer): string[] {
  const runs = [0, 1, 2].map((before) => {
    const digits = Buffer.concat([Buffer.alloc(before), bytes]).toString("base64");
    return digits.slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3));
  });
  const pieces = runs.flatMap((run) => (run.length > 40 && run.match(PIECES)) || []);
  const forUrls = (run: string): string => run.replaceAll("+", "-").replaceAll("/", "_");
  return [bytes.toString("base64"), ...runs, ...pieces]
    .filter((run) => run.length >= SHORTEST.base64)
    .flatMap((run) => [run, forUrls(run), encodeURIComponent(run), run.replaceAll("/", "\\/")]);
}

function inHex(bytes: Buffer): string[] {
  const digits = bytes.toString("hex");
  // `console.log` puts spaces between a buffer's bytes.
  return digits.length < SHORTEST.hex ? [] : [digits, digits.toUpperCase(), digits.replace(/..(?=.)/g, "$& ")];
}

/** The ways in which logs, error messages and protocols write a secret. */
export function spellingsOf(secret: string): string[] {
  // Handlers trim what a file gave them, and `console.log` prints a key of several lines one line at a time.
  const wholes = [...new Set([secret, secret.trim() || secret])];
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= TELLING_LINE_LENGTH && line !== secret);
  // `btoa` takes each character as one byte.
  const encodings = /[\x80-\xff]/.test(secret) ? (["utf8", "latin1"] as const) : (["utf8"] as const);
  const bytes = wholes.flatMap((text) => encodings.map((encoding) => Buffer.from(text, encoding)));
  return [
    ...[...wholes, ...lines].flatMap((text) => [text, ...escaped(text)]),
    ...bytes.flatMap((each) => [...inBase64(each), ...inHex(each)]),
  ];
}
