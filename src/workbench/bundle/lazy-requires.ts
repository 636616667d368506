import type { Plugin } from "rolldown";

const CREATE_REQUIRE = String.raw`(?:process\.getBuiltinModule\("node:module"\)\.|(?<![.\w]))createRequire\(import\.meta\.url\)`;
const DECLARED = new RegExp(`^[ \\t]*const require = ${CREATE_REQUIRE};?$`, "gm");
const CALLED = new RegExp(`${CREATE_REQUIRE}(?=\\()`, "g");

/** A package by its name, or one that Sobre keeps a copy of. */
const PACKAGE = /^[@\w]|\/libraries\/[\w.-]+\.cjs$/;

const HOLDER = "\0holder:";
/** The bundler takes a module's kind from the end of its id. */
const AS_MODULE = ".mjs";
const PART = "sobre-part:";

/**
 * An ES module makes its own `require` to load a package late and yet synchronously. The bundler cannot see through
 * that, and would put a plain `require` in the caller's chunk. Here such a package gets a chunk of its own, unless
 * it is `leftOut` to be found at run time.
 */
export function lazyRequires(leftOut: readonly string[]): Plugin {
  const callers = new Set<string>();
  return {
    name: "lazy-requires",
    transform: {
      filter: { code: "createRequire" },
      handler(code, id) {
        const plain = code.replace(DECLARED, "").replace(CALLED, "require");
        if (plain !== code) callers.add(id);
        return plain;
      },
    },
    async resolveId(source, importer, { kind }) {
      if (source.startsWith(HOLDER)) return source;
      if (kind !== "require-call" || !importer || !callers.has(importer) || !PACKAGE.test(source)) return null;
      if (leftOut.includes(source)) return { id: source, external: true };
      const resolved = await this.resolve(source, importer, { kind });
      if (!resolved || resolved.external) return resolved;
      const fileName = `held-${source.replace(/\W/g, "-")}.js`;
      this.emitFile({ type: "chunk", id: HOLDER + resolved.id + AS_MODULE, fileName, preserveSignature: "strict" });
      return { id: PART + fileName, external: true };
    },
    load: {
      filter: { id: /^\0holder:/ },
      handler: (id) => `export const held = require(${JSON.stringify(id.slice(HOLDER.length, -AS_MODULE.length))});`,
    },
    renderChunk: (code) => code.replace(new RegExp(`require\\("${PART}(.*?)"\\)`, "g"), 'require("./$1").held'),
  };
}
