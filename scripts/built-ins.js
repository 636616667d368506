import { isBuiltin } from "node:module";

const IMPORT = /^import (?:([\w$]+),? )?(?:\{ (.*) \} )?from "([^"]+)";$/gm;

/**
 * To `import` one of its own modules, Node.js reads every member of it, which loads much that is never used: streams for
 * `node:fs`, and web cryptography for `node:crypto`. `process.getBuiltinModule` gives the module as it is.
 */
export const builtIns = {
  name: "built-ins",
  renderChunk: (code) =>
    code.replace(IMPORT, (line, whole, members, name) => {
      if (!isBuiltin(name)) return line;
      const bindings = [whole, members && `{ ${members.replaceAll(" as ", ": ")} }`].filter(Boolean);
      // The chunk may have a `process` of its own, from one of these very lines.
      return bindings.map((binding) => `const ${binding} = globalThis.process.getBuiltinModule("${name}");`).join("\n");
    }),
};
