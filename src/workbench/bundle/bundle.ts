import { createRequire } from "node:module";
import { dirname, relative, sep } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Plugin } from "rolldown";
import type { FailureOptions } from "../../foundations/contract/failure.ts";
import { targetHasSqlite } from "./defaults.ts";
import { readSigns, type Signs, sharedStart } from "./graph.ts";
import { lazyRequires } from "./lazy-requires.ts";
import { type Chunk, ENTRY, link, type Tools } from "./link.ts";
import { noticesFor } from "./notices.ts";
import { disguise, isScript, mayNeedDisguise, parseModule } from "./syntax.ts";

export interface Bundle {
  chunks: Chunk[];
  notices: string;
  /** The native part of the SQLite driver, for a tool that needs SQLite on a Node.js without it. */
  addon: { id: string; path: string } | undefined;
}

export const BUNDLE_ERRORS = {
  BUNDLER_MISSING: { exit: 3, retryable: false, summary: "The rolldown package is not installed" },
  BUILD_FAILED: { exit: 3, retryable: false, summary: "The sources have a mistake, or a package is missing" },
} as const;

interface Reporter {
  warn(code: string, message: string): void;
  t(message: string, values: Record<string, string>): string;
  error(code: keyof typeof BUNDLE_ERRORS, message: string, options?: FailureOptions): Error;
}

type Bundler = typeof import("rolldown") & Tools;

async function loadBundler(ctx: Reporter): Promise<Bundler> {
  try {
    const { minifySync, parseSync } = await import("rolldown/utils");
    return { ...(await import("rolldown")), minifySync, parseSync };
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw ctx.error("BUNDLER_MISSING", "Building needs the rolldown package.", {
      hint: "Install it beside Sobre: npm install --save-dev rolldown",
      cause,
    });
  }
}

/** libsql chooses its addon as it loads, so the way to learn which one fits this machine is to load it. */
function addonOf(modules: string[]): Bundle["addon"] {
  const libsql = modules.find((id) => /[\\/]libsql[\\/]index\.js$/.test(id) && !id.startsWith("\0"));
  if (!libsql) return undefined;
  const load = createRequire(libsql);
  load(libsql);
  const path = load.cache[libsql]?.children.find(({ filename }) => filename.endsWith(".node"))?.filename as string;
  return { id: dirname(path).split(sep).slice(-2).join("/"), path };
}

/** SOBRE_CRASH_AT is for an author's tests. In a shipped tool, a stray variable must not kill a run. */
const withoutCrashSwitch: Plugin = {
  name: "without-crash-switch",
  transform: {
    filter: { code: "env.SOBRE_CRASH_AT" },
    handler: (code) => code.replaceAll(/(?<=Number\()[\w.]*env\.SOBRE_CRASH_AT\b/g, "undefined"),
  },
};

interface Problem {
  message: string;
  id?: string;
  loc?: { line: number };
}

/** The first line of the bundler's report, after the place that it is about. */
function describe({ message, id, loc }: Problem): string {
  const [reason] = stripVTControlCharacters(message).split("\n");
  const place = id ? `${relative(".", id)}${loc ? `:${loc.line}` : ""}: ` : "";
  return place + reason?.replace(/^\[\w+\] (?:Error: )?/, "");
}

/** Bundles the program at the absolute, real path `entry`. The packages in `external` are left to be found at run time. */
export async function bundle(entry: string, external: readonly string[], ctx: Reporter): Promise<Bundle> {
  const bundler = await loadBundler(ctx);
  let signs: Signs = { effects: false, sqlite: false, idle: false };
  let start = new Set<string>();
  const metaUsers = new Set<string>();
  const missing: { name: string; path: string }[] = [];
  const sources: Plugin = {
    name: "sources",
    transform(code, id) {
      if (!isScript(id) || !mayNeedDisguise(code)) return null;
      try {
        return disguise(code, parseModule(this, code, id), id === entry);
      } catch {
        // The bundler reports the same mistake better.
        return null;
      }
    },
    async buildEnd(error) {
      if (error) return;
      signs = await readSigns(this, entry);
      start = sharedStart(this, entry);
    },
  };
  try {
    const { output } = await bundler.build({
      input: entry,
      platform: "node",
      write: false,
      external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
      transform: { target: "node20.19" },
      // It would move shared modules into the entry's chunk.
      experimental: { chunkOptimization: false },
      preserveEntrySignatures: false,
      plugins: [
        withoutCrashSwitch,
        lazyRequires(["@napi-rs/xattr", ...(targetHasSqlite() ? ["libsql"] : [])]),
        sources,
      ],
      onLog(_level, log) {
        const path = relative(".", log.id ?? entry);
        if (log.code === "EMPTY_IMPORT_META") metaUsers.add(path);
        if (log.code === "UNRESOLVED_IMPORT" && log.exporter !== "pg") missing.push({ name: log.exporter ?? "", path });
      },
      output: {
        format: "cjs",
        exports: "named",
        strict: true,
        comments: false,
        entryFileNames: ENTRY,
        chunkFileNames: "[name].js",
        codeSplitting: {
          includeDependenciesRecursively: false,
          groups: [{ name: "start", test: (id) => start.has(id) }],
        },
      },
    });
    for (const path of [...metaUsers].sort()) {
      ctx.warn("IMPORT_META", ctx.t("{path} uses a part of import.meta that a built file lacks.", { path }));
    }
    if (missing[0]) {
      throw ctx.error("BUILD_FAILED", "{path} imports {name}, which is not installed.", {
        values: missing[0],
        hint: /^sobre(?:\/|$)/.test(missing[0].name)
          ? "Run npm install in the project, or install Sobre's tarball. The sobre on the npm registry is another package."
          : "Install it, or leave it out with --external.",
      });
    }
    if (signs.idle) {
      const path = relative(".", entry);
      ctx.warn("NO_MAIN", ctx.t("{path} never calls main(), so the built file will do nothing.", { path }));
    }
    const chunks = output.filter((file) => file.type === "chunk");
    const linked = link(chunks, signs.effects, bundler);
    const modules = chunks
      .filter(({ fileName }) => linked.some(({ id }) => id === `./${fileName}`))
      .flatMap(({ moduleIds }) => moduleIds);
    const addon = signs.effects || signs.sqlite ? addonOf(modules) : undefined;
    return { chunks: linked, notices: noticesFor(modules), addon };
  } catch (cause) {
    const [first] = (cause as { errors?: Problem[] }).errors ?? [];
    if (!first) throw cause;
    throw ctx.error("BUILD_FAILED", "{reason}", { values: { reason: describe(first) }, cause });
  }
}
