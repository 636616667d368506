import { isUtf8 } from "node:buffer";
import { fstatSync, readSync } from "node:fs";
import { crc32, inflateRawSync } from "node:zlib";
import yauzl from "yauzl";
import type { SourceFile } from "./source.ts";

/** An open file's descriptor, or the bytes themselves. */
type Zip = number | Buffer;

const readInto = (buffer: Buffer, at: number, length: number, zip: Zip, from: number): number =>
  typeof zip === "number" ? readSync(zip, buffer, at, length, from) : zip.copy(buffer, at, from, from + length);

/** yauzl's own reader goes through the thread pool, which costs more than reading a small entry. */
class Reader extends yauzl.RandomAccessReader {
  readonly #zip: Zip;

  constructor(zip: Zip) {
    super();
    this.#zip = zip;
  }

  override read(buffer: Buffer, at: number, length: number, from: number, done: (error: null, size?: number) => void) {
    done(null, readInto(buffer, at, length, this.#zip, from));
  }
}

/** Nothing is extracted, so an entry's name is never a path, and yauzl need not refuse a zip for it. */
export async function* zipFiles(source: Zip, onCount?: (entries: number) => void): AsyncGenerator<SourceFile> {
  const zipSize = typeof source === "number" ? fstatSync(source).size : source.length;
  const options = { decodeStrings: false, validateEntrySizes: false };
  const zip = await yauzl.fromRandomAccessReaderPromise(new Reader(source), zipSize, options);
  onCount?.(zip.entryCount);
  for await (const entry of zip.eachEntry()) {
    const { fileNameRaw: raw, uncompressedSize: size, compressedSize, compressionMethod } = entry;
    const read = async (): Promise<Buffer> => {
      if (!entry.canDecodeFileData()) throw new Error("encrypted, or compressed with a method other than deflate");
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      const stored = Buffer.allocUnsafe(compressedSize);
      readInto(stored, 0, compressedSize, source, fileDataStart);
      const bytes = compressionMethod === 0 ? stored : inflateRawSync(stored, { maxOutputLength: size + 1 });
      if (bytes.length !== size || crc32(bytes) !== entry.crc32) throw new Error("wrong size or checksum");
      return bytes;
    };
    // macOS writes UTF-8 names without saying so.
    const name = isUtf8(raw) ? raw.toString() : yauzl.getFileNameLowLevel(0, raw, entry.extraFields, true);
    yield { name: name.replaceAll("\\", "/"), size: Math.max(size, compressedSize), read };
  }
}
