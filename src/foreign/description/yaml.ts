import {
  CORE_SCHEMA,
  EVENT_ID,
  type Event,
  FAILSAFE_SCHEMA,
  getScalarValue,
  load,
  mergeTag,
  parseEvents,
  YAMLException,
} from "js-yaml";

const MOST_DEPTH = 256;

/** A few lines of aliases can stand for billions of values, or for a value that holds itself. */
function requireBoundedAliases(document: unknown, most: number): void {
  let count = 0;
  function visit(value: unknown, depth: number): void {
    if (++count > most || depth > MOST_DEPTH) throw new YAMLException("its aliases expand too far");
    if (typeof value === "object" && value) for (const member of Object.values(value)) visit(member, depth + 1);
  }
  visit(document, 0);
}

export function parseYaml(text: string): { value: unknown } | { reason: string; line: number } {
  try {
    const value = load(text, { schema: CORE_SCHEMA.withTags(mergeTag), maxDepth: MOST_DEPTH });
    requireBoundedAliases(value, 100_000 + 4 * text.length);
    return { value };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    return { reason: error.reason, line: (error.mark?.line ?? 0) + 1 };
  }
}

/** The same document with every scalar as it was typed: `0755`, not 755. */
export const parseAsTyped = (text: string): unknown => load(text, { schema: FAILSAFE_SCHEMA.withTags(mergeTag) });

const opens = ({ type }: Event): boolean => type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE;

/** The indexes of the events that begin a collection's members. A mapping's keys and values alternate. */
function membersOf(events: readonly Event[], collection: number): number[] {
  const members: number[] = [];
  for (let index = collection + 1, depth = 0; depth >= 0; index++) {
    const event = events[index] as Event;
    if (event.type === EVENT_ID.POP) depth--;
    else if (depth === 0) members.push(index);
    if (opens(event)) depth++;
  }
  return members;
}

function offsetOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && "start" in event ? event.start : -1;
}

/** The line of a value, or of the nearest one around it that the text spells out. */
export function lineOf(text: string, path: readonly (string | number)[]): number {
  const events = parseEvents(text, { maxDepth: MOST_DEPTH });
  let node = 1;
  let offset = offsetOf(events[node]);
  for (const step of path) {
    const event = events[node];
    if (!event || !opens(event)) break;
    const members = membersOf(events, node);
    const isKey = (member: number, at: number): boolean => {
      const key = events[member];
      return at % 2 === 0 && key?.type === EVENT_ID.SCALAR && getScalarValue(text, key) === String(step);
    };
    const isMapping = event.type === EVENT_ID.MAPPING;
    const at = isMapping ? members.findIndex(isKey) : Number(step);
    if (members[at] === undefined) break;
    offset = Math.max(offset, offsetOf(events[members[at]]));
    node = members[isMapping ? at + 1 : at] as number;
  }
  return text.slice(0, Math.max(0, offset)).split(/\r\n?|\n/).length;
}
