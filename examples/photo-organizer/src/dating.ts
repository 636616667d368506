// Chooses the day of a shot, and says where it came from.
import { dayOf } from "./metadata/tags.ts";
import type { DateSource } from "./report.ts";
import type { Photo, Shot } from "./shots.ts";

export interface Dating {
  day: string | undefined;
  dateSource: DateSource;
}

const DAY = "(?<day>(?:199|20[0-5])\\d{5})";
const TIME = "(?:[01]\\d|2[0-3])[0-5]\\d[0-5]\\d(?:\\d{3})?(?!\\d)";

/** The year always comes first. Eight digits alone may be a counter, so they need a time or a camera's prefix. */
const IN_NAMES = [
  // WhatsApp Image 2020-05-17 at 12.05.07, Screenshot 2020-05-17 at 12.05.07, signal-2020-05-17-120507
  /(?<!\d)(?<day>(?:19\d|20[0-5])\d([-_.])\d\d\2\d\d)(?!\d)/g,
  // 20200517_120507, Screenshot_20200517-120507, PXL_20200517_120507123
  new RegExp(`(?<!\\d)${DAY}[-_ T]${TIME}`, "g"),
  // IMG-20200517-WA0001, WP_20200517_001
  new RegExp(`^(?:IMG|VID|WP)[-_]${DAY}[-_](?:WA)?\\d`, "gi"),
  // IMG20200517120507, 00000IMG_00000_BURST20200517120507123
  new RegExp(`(?:IMG|VID|BURST|DJI|Screenshot)_?${DAY}${TIME}`, "gi"),
];

/** A name with two different dates has none. */
export function dayInName(stem: string): string | undefined {
  const written = IN_NAMES.flatMap((pattern) => [...stem.matchAll(pattern)]);
  const [day, another] = new Set(written.map(({ groups }) => dayOf(groups?.day?.replace(/\D/g, ""))).filter(Boolean));
  return another ? undefined : day;
}

export const daysApart = (one: string, other: string): number =>
  Math.abs(Date.parse(one) - Date.parse(other)) / (24 * 60 * 60 * 1000);

const isTakeout = ({ owner }: Photo): boolean => owner !== undefined;

export function dateShot(shot: Shot): Dating {
  const named = dayInName(shot[0].stem);
  const dated = shot.find((file) => file.day && !isTakeout(file)) ?? shot.find((file) => file.day);
  if (!dated?.day) return { day: named, dateSource: named ? "name" : "none" };
  // Takeout and most videos give UTC, while a phone names a file by its own clock.
  const mayBeUtc = dated.kind === "video" || isTakeout(dated);
  if (mayBeUtc && named && daysApart(named, dated.day) === 1) return { day: named, dateSource: "name" };
  return { day: dated.day, dateSource: dated.kind === "sidecar" ? "sidecar" : "metadata" };
}
