import { failure } from "../../foundations/contract/failure.ts";
import type { Call } from "../declaration/model.ts";
import type { Position } from "./position.ts";

/** Where a page begins. */
export interface PageStart {
  /** A service's own name for one of its pages. The rest counts from the start of that page. */
  token?: string | undefined;
  /** The key of the item before, for a list that has keys. */
  after?: string | undefined;
  position?: Position | undefined;
}

const DIGEST_LENGTH = 8;
/** It goes into the digest, so that a cursor with another layout is refused and not misread. */
const LAYOUT = 2;

/** The digest ties a cursor to its listing: with other arguments it would silently skip items. */
function sealed({ manifest, plainInput, besideSecrets }: Call, text: string): string {
  const input = Object.entries({ ...plainInput, ...besideSecrets }).sort(([a], [b]) => (a < b ? -1 : 1));
  const listing = JSON.stringify([LAYOUT, manifest.operation, input, text]);
  const digest = process.getBuiltinModule("node:crypto").createHash("sha256").update(listing).digest("hex");
  return digest.slice(0, DIGEST_LENGTH) + Buffer.from(text).toString("base64url");
}

export function cursorOf(call: Call, { token, after, position }: PageStart): string {
  // Short, because a model must copy it.
  const numbers = position && [position.count, position.all, position.last, position.next];
  const digits = numbers?.map((number) => number?.toString(36)).join(".") ?? "";
  const names = (token ?? after) === undefined ? "" : call.secrets.conceal(JSON.stringify({ token, after }));
  return sealed(call, digits + names);
}

function parse(text: string, call: Call): PageStart | undefined {
  const [, digits = "", names] = /^([\w.]*)(.*)$/s.exec(text) ?? [];
  const [count, all = 0, last, next] = digits.split(".").map((part) => (part ? Number.parseInt(part, 36) : undefined));
  try {
    const { token, after } = names ? JSON.parse(call.secrets.restore(names)) : ({} as PageStart);
    if (![token, after].every((name) => name === undefined || typeof name === "string")) return undefined;
    return { token, after, position: count === undefined ? undefined : { count, all, last, next } };
  } catch {
    return undefined;
  }
}

export function placeOf(call: Call, cursor: string): PageStart {
  const text = Buffer.from(cursor.slice(DIGEST_LENGTH), "base64url").toString();
  const place = cursor === sealed(call, text) && parse(text, call);
  if (place) return place;
  throw failure("INVALID_ARGUMENTS", "--cursor is not from this command with these arguments.", {
    hint: "Pass meta.nextCursor unchanged, with the arguments of the first page.",
  });
}
