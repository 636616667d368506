// A quick way to tell that some bytes hold none of a few words, by looking at only a part of them.
//
// If every word has at least 20 bytes, then wherever one occurs, it covers one of the pieces of four bytes that begin
// at every 17th place. So it is enough to look those pieces up among the pieces of the words.

const PIECE = 4;
/** With a shorter stride or fewer bytes, a plain search is as quick. */
const LEAST = { stride: 4, bytes: 1024 };

const hashOf = (piece: number): number => Math.imul(piece, 0x9e3779b1) >>> 16;

/** Gives a test that may pass bytes that hold none of the words, but never fails bytes that hold one. */
export function sieveFor(words: readonly Buffer[]): (bytes: Buffer) => boolean {
  const stride = words.reduce((least, word) => Math.min(least, word.length - PIECE + 1), Number.POSITIVE_INFINITY);
  if (stride < LEAST.stride) return () => true;
  const pieces = new Set<number>();
  for (const word of words) for (let at = 0; at < stride; at++) pieces.add(word.readInt32LE(at));
  // Asking the set about every piece would take longer than a plain search.
  const hashes = new Uint8Array(2 ** 16);
  for (const piece of pieces) hashes[hashOf(piece)] = 1;

  return (bytes) => {
    if (bytes.length < LEAST.bytes) return true;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = 0, last = bytes.length - PIECE; at <= last; at += stride) {
      const piece = view.getInt32(at, true);
      if (hashes[hashOf(piece)] === 1 && pieces.has(piece)) return true;
    }
    return false;
  };
}
