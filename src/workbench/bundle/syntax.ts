// Chunks are CommonJS, which starts sooner than ES modules. The bundler refuses a top-level await in that format, so
// each one passes through it disguised as a call, and is restored in a chunk that becomes an async function.
import { extname } from "node:path";
import type { PluginContext } from "rolldown";
import type { ESTree } from "rolldown/utils";

const AWAIT = "__sobreAwait";
const FOR_AWAIT = "__sobreForAwait";

export const isScript = (id: string): boolean => /^(?:\.[cm]?[jt]sx?)?$/.test(extname(id));

export function parseModule(context: PluginContext, code: string, id: string): ESTree.Program {
  const [, typed, markup] = /\.[cm]?(?:(t)|j)s(x)?$/.exec(id) ?? [];
  return context.parse(code, { lang: typed ? (markup ? "tsx" : "ts") : "jsx" });
}

type Edit = [start: number, end: number, text: string];

function applyEdits(code: string, edits: Edit[]): string {
  let [result, position] = ["", 0];
  for (const [start, end, text] of edits.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    result += code.slice(position, start) + text;
    position = end;
  }
  return result + code.slice(position);
}

function walk(value: unknown, visit: (node: ESTree.Node, topLevel: boolean) => void, topLevel = true): void {
  if (typeof value !== "object" || value === null) return;
  const node = value as ESTree.Node;
  if (node.type) visit(node, topLevel);
  const stillTop = topLevel && !/^(?:Arrow)?Function(?:Expression|Declaration)$/.test(node.type);
  for (const child of Object.values(value)) walk(child, visit, stillTop);
}

const isCallOf = (node: ESTree.Node, name: string): node is ESTree.CallExpression =>
  node.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === name;

const FOR_AWAIT_HEAD = /^for\s+await\b/;

/** Whether `disguise` could change anything, which saves parsing most modules. */
export const mayNeedDisguise = (code: string): boolean => /\bawait\b|import\.meta\.main/.test(code);

export function disguise(code: string, program: ESTree.Program, isEntry: boolean): string {
  const edits: Edit[] = [];
  walk(program, (node, topLevel) => {
    const { start, end } = node;
    if (node.type === "MemberExpression" && end - start === 16 && code.startsWith("import.meta.main", start)) {
      edits.push([start, end, String(isEntry)]);
    } else if (topLevel && node.type === "AwaitExpression") {
      edits.push([start, start + "await".length, `${AWAIT}(`], [end, end, ")"]);
    } else if (topLevel && node.type === "ForOfStatement" && node.await) {
      const head = FOR_AWAIT_HEAD.exec(code.slice(start))?.[0] ?? "for";
      const { right } = node;
      edits.push([start, start + head.length, "for"]);
      edits.push([right.start, right.start, `${FOR_AWAIT}(`], [right.end, right.end, ")"]);
    }
  });
  return applyEdits(code, edits);
}

export const awaitsAtTopLevel = (code: string): boolean => code.includes(AWAIT) || code.includes(FOR_AWAIT);

/** Restores the awaits, awaits the `slowChunks` that this one imports, and hands `import()` to the built file. */
export function restore(code: string, program: ESTree.Program, slowChunks: readonly string[]): string {
  const edits: Edit[] = [];
  const requiresSlowChunk = ({ arguments: [id] }: ESTree.CallExpression): boolean =>
    id?.type === "Literal" && slowChunks.includes(id.value as string);
  walk(program, (node, topLevel) => {
    const { start, end } = node;
    if (node.type === "ImportExpression") edits.push([start, start + "import".length, "__sobreImport"]);
    else if (isCallOf(node, AWAIT)) edits.push([start, node.callee.end, "(await"], [end, end, ")"]);
    else if (topLevel && isCallOf(node, "require") && requiresSlowChunk(node)) edits.push([start, start, "await "]);
    else if (node.type === "ForOfStatement" && isCallOf(node.right, FOR_AWAIT)) {
      edits.push([start, start + "for".length, "for await"], [node.right.start, node.right.callee.end, ""]);
    }
  });
  return applyEdits(code, edits);
}

export function mentions(program: ESTree.Program, name: string): boolean {
  let found = false;
  walk(program, (node) => {
    found ||= node.type === "Identifier" && node.name === name;
  });
  return found;
}
