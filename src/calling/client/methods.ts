import type { Calls, Method } from "./types.ts";

/** The language calls these by itself, when a value is awaited, printed or converted. */
const IMPLICIT = new Set(["then", "toJSON", "toString", "valueOf"]);

function methodFor(calls: Calls, path: readonly string[]): Method {
  const method: Method = (input, options) => calls.call(path, input, options);
  method.pages = (input, options) => calls.pages(path, input, options);
  method.stream = (input, options) => calls.stream(path, input, options);
  return method;
}

/** Adds a method at each path. A word that is already taken gets none, and its command is reached with `call`. */
export function withMethods(members: Calls & Record<string, unknown>, paths: readonly (readonly string[])[]): object {
  const root: object = Object.assign(Object.create(null), members);
  const branches = new Map<object, Map<string, object>>();

  function branch(parent: object, word: string, make: () => object): object | undefined {
    const children = branches.get(parent) ?? new Map<string, object>();
    branches.set(parent, children);
    if (children.has(word)) return children.get(word);
    if (IMPLICIT.has(word) || Object.keys(parent).includes(word)) return undefined;
    const child = make();
    children.set(word, child);
    Object.defineProperty(parent, word, { value: child, enumerable: true });
    return child;
  }

  // A command comes before those nested under it, so that it is made as a method rather than as a group.
  for (const path of paths.toSorted((a, b) => a.length - b.length)) {
    let parent: object | undefined = root;
    for (const [index, word] of path.entries()) {
      parent &&= branch(parent, word, () => (index < path.length - 1 ? Object.create(null) : methodFor(members, path)));
    }
  }
  return root;
}

/** For a tool whose manifest could not be read: whichever command is called gives that failure. */
export function withMethodsForAnyPath(members: Calls & Record<string, unknown>): object {
  const open = (target: object, path: string[]): object =>
    new Proxy(target, {
      get(_, word) {
        if (typeof word === "symbol" || IMPLICIT.has(word) || Object.hasOwn(target, word)) {
          return Reflect.get(target, word);
        }
        return open(methodFor(members, [...path, word]), [...path, word]);
      },
    });
  return open(members, []);
}
