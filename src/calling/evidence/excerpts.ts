// The start or the end of a long text. Each is scrubbed alone and with its surroundings, and only what the two share
// is shown, so that a secret that straddles the cut does not show its half.

export interface Scrubbing {
  scrub(text: string): string;
  /** How far past a cut a secret may reach. */
  margin: number;
}

/** A private key is known only by its first line, which can be this far before its last. */
const LONGEST_KEY = 16_384;

/** The first `length` code units, or one fewer if that would split a character. */
export const head = (text: string, length: number): string => text.slice(0, length).replace(/[\ud800-\udbff]$/, "");

export function scrubbedStart(text: string, length: number, { scrub, margin }: Scrubbing): string {
  const short = scrub(head(text, length));
  const long = scrub(text.slice(0, length + margin));
  let shared = 0;
  while (shared < short.length && short[shared] === long[shared]) shared++;
  return head(short, shared);
}

export function scrubbedEnd(text: string, length: number, { scrub, margin }: Scrubbing): string {
  const reach = text.slice(-length - LONGEST_KEY).includes("PRIVATE KEY") ? Math.max(LONGEST_KEY, margin) : margin;
  const short = scrub(text.slice(-length));
  const long = scrub(text.slice(-length - reach));
  let shared = 0;
  while (shared < short.length && short.at(-1 - shared) === long.at(-1 - shared)) shared++;
  return short.slice(short.length - shared).replace(/^[\udc00-\udfff]/, "");
}
