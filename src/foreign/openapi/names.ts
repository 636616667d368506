// Names each command after its own operation alone, so that the name stays when the description gains others.
import { createHash } from "node:crypto";
import { flagName } from "../../foundations/contract/flags.ts";
import { listOf, textOf } from "./description.ts";
import type { OperationEntry } from "./operation.ts";

const LONGEST = 100;
/** Groups that every such tool has of its own. */
const RESERVED = ["auth", "operations"];
/** These begin a name as its verb, even where the tag begins with the same letters. */
const VERBS = ["add", "get", "list", "post", "put", "run", "search", "set", "update", "upload"];
const TITLE_NOISE =
  /^(?:apis?|rest|restful|openapi|swagger|http|the|official|spec|specification|docs|documentation|reference|v?\d+)$/;

const wordsOf = (text: string): string[] =>
  flagName(text.slice(0, 2 * LONGEST).normalize("NFC"))
    .toLowerCase()
    .match(/[\p{L}\d]+/gu) ?? [];

/** `GitHub v3 REST API` is `github`. */
export function toolNameOf(title: string): string {
  const [main = ""] = title
    .toLowerCase()
    .replace(/['’]s\b/, "")
    .split(/ [-+|(]/);
  const words = main.match(/[a-z\d]+/g) ?? [];
  const telling = words.filter((word) => !TITLE_NOISE.test(word));
  return telling.slice(0, 4).join("-").slice(0, 40) || "api";
}

export function groupNameOf(tag: string): string {
  const name = wordsOf(tag).join("-");
  return RESERVED.includes(name) ? `${name}-api` : name;
}

function groupOf({ declared, path }: OperationEntry): string {
  const isTelling = (segment: string): boolean => !/[{}]|^(?:api|v\d.*)$/.test(segment) && groupNameOf(segment) !== "";
  return groupNameOf(textOf(listOf(declared.tags)[0])) || groupNameOf(path.split("/").find(isTelling) ?? "root");
}

/** `GET /pets/{id}` is `get-pets-by-id`. */
const routeWords = ({ method, path }: OperationEntry): string[] => wordsOf(`${method} ${path.replaceAll("{", " by ")}`);

/** In the group `repository`, `repoGet` is `get`. */
function withoutGroup(words: string[], group: string): string[] {
  const [first = ""] = words;
  const spelled = words.join("-");
  if (spelled.startsWith(`${group}-`)) return words.slice(group.split("-").length);
  const abbreviates = words.length > 1 && first.length > 2 && group.startsWith(first) && !VERBS.includes(first);
  return abbreviates ? words.slice(1) : words;
}

/** The names that an operation could have, best first. */
function candidatesOf(entry: OperationEntry, group: string): string[] {
  const id = wordsOf(textOf(entry.declared.operationId));
  const route = routeWords(entry);
  const choices = id.length > 0 ? [withoutGroup(id, group), id, route] : [route];
  return choices.map((words) => words.join("-"));
}

export function namesIn(group: string, entries: OperationEntry[]): Map<string, OperationEntry> {
  const candidates = entries.map((entry) => candidatesOf(entry, group));
  const claims = new Map<string, number>();
  for (const name of candidates.flatMap((names) => [...new Set(names)])) claims.set(name, (claims.get(name) ?? 0) + 1);
  const named = new Map<string, OperationEntry>();
  for (const [index, entry] of entries.entries()) {
    const names = candidates[index] as string[];
    // A name that two could have goes to neither, so that it never passes from one operation to another.
    const own = names.find((name) => claims.get(name) === 1);
    named.set(own ?? `${names.at(-1)}-${fingerprintOf(entry)}`, entry);
  }
  return named;
}

function fingerprintOf({ method, path }: OperationEntry): string {
  return createHash("sha256").update(`${method} ${path}`).digest("hex").slice(0, 8);
}

export function groupsOf(entries: OperationEntry[]): Map<string, OperationEntry[]> {
  const groups = new Map<string, OperationEntry[]>();
  for (const entry of entries) {
    const group = groupOf(entry);
    const members = groups.get(group) ?? [];
    members.push(entry);
    groups.set(group, members);
  }
  return groups;
}
