/** The first key that one object has twice, in text that is valid JSON. `JSON.parse` would silently keep the last. */
export function repeatedKey(json: string): string | undefined {
  const objects: Set<string>[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') {
      start = at++;
      while (json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
      end = at + 1;
    } else if (char === "{") objects.push(new Set());
    else if (char === "}") objects.pop();
    else if (char === ":") {
      const key: string = JSON.parse(json.slice(start, end));
      const keys = objects.at(-1) as Set<string>;
      if (keys.has(key)) return key;
      keys.add(key);
    }
  }
  return undefined;
}
