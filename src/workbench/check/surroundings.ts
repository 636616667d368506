// Settings that must not change an answer. To save runs, each is tried alone only if all together do change it.

import type { Environment } from "../../foundations/disk/user-folders.ts";
import { alike } from "./comparison.ts";
import { needsTerminal } from "./helpers.ts";
import { type Subject, shared, type Variation } from "./subject.ts";
import { stopIfWaiting } from "./timing.ts";

export const inLocale = (name: string): Environment => ({ LC_ALL: name, LANG: name, LANGUAGE: name.slice(0, 2) });

/** Spanish is often translated, and groups digits otherwise. */
export const SPANISH = "es_AR.UTF-8";
export const FAR_AND_NARROW: Environment = { TZ: "Pacific/Kiritimati", COLUMNS: "20", LINES: "5" };
export const FORCED_COLOR: Environment = {
  FORCE_COLOR: "1",
  CLICOLOR_FORCE: "1",
  TERM: "xterm-256color",
  COLORTERM: "truecolor",
};
export const TERMINAL: Environment = { TERM: "xterm" };

async function unaffected(subject: Subject, variation: Variation): Promise<boolean> {
  const example = await subject.lead();
  const run = await example.run({ ...variation, stdin: null, during: stopIfWaiting(example) });
  return alike(await example.plain(), run);
}

/** The locale, the zone, the width, forced colour and an open stdin. */
export const ignoresSurroundings = shared((subject: Subject) =>
  unaffected(subject, { env: { ...inLocale(SPANISH), ...FAR_AND_NARROW, ...FORCED_COLOR } }),
);

export const ignoresTerminal = shared(async (subject: Subject) => {
  await needsTerminal(subject.setting.lab);
  return unaffected(subject, { wiring: "terminal", env: TERMINAL });
});
