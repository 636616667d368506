/** A function whose body is one comment, which holds base64. Of all the ways to carry bytes, V8 skips this fastest. */
export type Carrier = () => void;

export interface Part {
  bytes: Carrier;
  compressed?: boolean;
  /** V8's code cache for the part. */
  cache?: Carrier;
  /** A native addon. Any other part is the source of a `Chunk`. */
  native?: boolean;
}

export interface Contents {
  entry: string;
  /** The Node.js that made the code caches. */
  engine: string;
  parts: Record<string, Part>;
}

type Import = (specifier: string) => Promise<unknown>;
type Module = { exports: unknown };

/** What a `Chunk` calls its parameters. */
export const CHUNK_PARAMETERS = "exports, require, module, __filename, __dirname, __sobreImport";
/** It gives a promise if it awaits at its top level. */
type Chunk = (...parameters: [unknown, unknown, Module, string, string, Import]) => Promise<unknown> | undefined;

/** Starts a built file. It runs from its source text, so it may use nothing from outside its own body. */
export function loader({ entry, engine, parts }: Contents, knownPath: string | undefined, importFile: Import): unknown {
  const builtIn = process.getBuiltinModule;
  const path = knownPath ?? pathFromStack();
  const folder = builtIn("node:path").dirname(path);
  const loaded = new Map<string, Module>();
  const outside = (): NodeJS.Require => builtIn("node:module").createRequire(path);

  /** Node.js may be running the file as an ES module, but `import.meta` would keep it from being anything else. */
  function pathFromStack(): string {
    const { prepareStackTrace, stackTraceLimit } = Error;
    Object.assign(Error, { prepareStackTrace: (_: Error, sites: unknown) => sites, stackTraceLimit: 1 });
    const [site] = new Error().stack as unknown as [NodeJS.CallSite];
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
    const name = site.getFileName() as string;
    return name.startsWith("file:") ? builtIn("node:url").fileURLToPath(name) : name;
  }

  function open(carrier: Carrier): Buffer {
    return Buffer.from(String(carrier).slice("()=>{//".length, -"\n}".length), "base64");
  }

  /** The system loads a library only from a file. */
  function loadAddon(bytes: Buffer, target: Module): void {
    const fs = builtIn("node:fs");
    let temporary = "";
    try {
      temporary = fs.mkdtempSync(`${builtIn("node:os").tmpdir()}/sobre-`);
      fs.writeFileSync(`${temporary}/addon.node`, bytes);
      process.dlopen(target, `${temporary}/addon.node`);
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      throw new Error(`SQLite cannot be loaded from the temporary folder (${code}). TMPDIR names another.`, { cause });
    } finally {
      try {
        if (temporary) fs.rmSync(temporary, { recursive: true });
      } catch {
        // Windows cannot remove a library that is in use.
      }
    }
  }

  function run(id: string, part: Part, target: Module): void {
    const bytes = part.compressed ? builtIn("node:zlib").brotliDecompressSync(open(part.bytes)) : open(part.bytes);
    if (part.native) {
      loadAddon(bytes, target);
      return;
    }
    // V8 refuses the cache of another version by itself, but not that of another kind of machine.
    const fits = engine === `${process.version} ${process.platform} ${process.arch}`;
    const cachedData = fits && part.cache ? open(part.cache) : undefined;
    const chunk: Chunk = new (builtIn("node:vm").Script)(bytes.toString(), {
      filename: id,
      cachedData,
    }).runInThisContext();
    const { exports } = target;
    const running = chunk.call(exports, exports, load, target, path, folder, importFile);
    if (running) target.exports = running.then(() => exports);
  }

  function loadOutside(id: string): unknown {
    try {
      return outside()(id);
    } catch (cause) {
      if (!/^@?libsql\b/.test(id)) throw cause;
      const message = "This tool needs SQLite. Run it with Node.js 22.16, 24 or later, or install libsql beside it.";
      throw Object.assign(new Error(message, { cause }), { code: "MODULE_NOT_FOUND" });
    }
  }

  function load(id: string): unknown {
    const part = Object.hasOwn(parts, id) && parts[id];
    if (!part) return builtIn(id) ?? loadOutside(id);
    if (!loaded.has(id)) {
      const target = { exports: {} };
      if (id === entry) Object.assign(load, { main: target });
      loaded.set(id, target);
      try {
        run(id, part, target);
      } catch (error) {
        loaded.delete(id);
        throw error;
      }
    }
    return loaded.get(id)?.exports;
  }

  load.resolve = (id: string): string => outside().resolve(id);
  return load(entry);
}
