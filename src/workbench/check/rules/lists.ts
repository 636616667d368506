import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { LIMITS } from "../../../foundations/contract/limits.ts";
import { isList } from "../../../foundations/contract/list.ts";
import { nameOf } from "../arguments.ts";
import { factsIn, steadyDifference } from "../comparison.ts";
import { leavesOf } from "../fields.ts";
import { expectRefusal } from "../probes.ts";
import { carriedFrom } from "../reproduction.ts";
import type { Rule } from "../rule.ts";
import { itemsOf, pageOf, type Run } from "../run.ts";
import { shellPath } from "../shell.ts";
import type { Example, Subject } from "../subject.ts";
import { contractSuccessesOf } from "../target.ts";
import { fail, first, skip, some } from "../verdict.ts";
import type { Workspace } from "../workspace.ts";

async function unpagedExamples(subject: Subject): Promise<Example[]> {
  if (!isList(subject.manifest)) skip("It is not a list command.");
  const setsPage = ({ args }: Example): boolean => args.some((word) => /^(?:limit|cursor)$/.test(nameOf(word) ?? ""));
  return some(
    (await subject.successes()).filter((example) => !setsPage(example)),
    "Its examples set a page.",
  );
}

const cursorOf = (run: Run): string | undefined => run.envelope?.meta?.nextCursor;

/** A page of one item: the first, or the one after an earlier page. */
function onePage(example: Example, workspace: Workspace, earlier?: Run): Promise<Run> {
  const cursor = earlier ? [`--cursor=${cursorOf(earlier)}`] : [];
  const told = earlier && carriedFrom(earlier, workspace, "nextCursor");
  return example.run({ workspace, flags: ["--limit", "1", ...cursor], ...told });
}

/** The one file of the fixture that an item names. */
function fileOf({ subject }: Example, item: unknown): string | undefined {
  const names = [...leavesOf(item)].map(([, value]) => `${value}`);
  const files = subject.setting.lab.settings.fixture?.entries.filter(({ stats }) => stats.isFile()) ?? [];
  const named = files.filter(({ path }) => names.some((name) => `/${path}`.endsWith(`/${name}`)));
  return named.length === 1 ? named[0]?.path : undefined;
}

export const listRules: Rule[] = [
  {
    id: "paging",
    level: "streaming",
    summary: "--limit and --cursor walk through the items that ndjson streams",
    fix: "Return at most --limit items (100 by default), with meta.nextCursor whenever more remain.",
    command: async (subject) =>
      first(await unpagedExamples(subject), async (example) => {
        const [plain, stream] = await Promise.all([example.plain(), example.plain("ndjson")]);
        const [page = [], streamed] = [pageOf(plain), itemsOf(stream)];
        if (page.length > LIMITS.pageSize) fail(plain, `The default page has ${page.length} items.`);
        if (page.length > streamed.length) {
          fail(stream, `It streamed ${streamed.length} items, and a page has ${page.length}.`);
        }
        if (page.length < streamed.length && !cursorOf(plain)) {
          fail(plain, "More items remain, and there is no cursor.");
        }
        if (page.length < 2) skip("No example lists two items.");

        await subject.setting.lab.inWorkspace(async (workspace) => {
          const whole = async (): Promise<unknown[]> => pageOf(await example.run({ workspace })) ?? [];
          const before = await whole();
          let earlier: Run | undefined;
          for (const index of [0, 1]) {
            const run = await onePage(example, workspace, earlier);
            const differs = (lists: unknown[][]): unknown =>
              steadyDifference(
                lists.map((list) => factsIn([list[index]])),
                [factsIn(pageOf(run))],
              );
            if (differs([page, before]) && differs([page, before, await whole()])) {
              fail(run, `With --limit 1, page ${index + 1} is not item ${index + 1}.`);
            }
            if (!cursorOf(run) && index + 1 < page.length) fail(run, "More items remain, and there is no cursor.");
            earlier = run;
          }
        });
      }),
  },
  {
    id: "cursor-checked",
    level: "streaming",
    summary: "A cursor that the tool did not make is refused",
    fix: "Refuse a cursor that cannot be read with INVALID_ARGUMENTS. Starting again would repeat items.",
    tool: async (target) =>
      first(await contractSuccessesOf(target), async (example) => {
        if (!isList(example.subject.manifest)) skip("It has no list command.");
        const run = await example.run({ flags: ["--cursor", "sobre-unknown-cursor"] });
        expectRefusal(run, "a made-up cursor", EXIT.invalidArguments);
      }),
  },
  {
    id: "cursor-skips-nothing",
    level: "streaming",
    summary: "When the list changes between pages, no item is skipped",
    fix: "Make the cursor name the last item, not its position, or refuse it when the list has changed.",
    command: async (subject) =>
      first(await unpagedExamples(subject), async (example) => {
        const page = pageOf(await example.plain()) ?? [];
        const gone = fileOf(example, page[0]);
        const next = fileOf(example, page[1]);
        if (!gone || !next || gone === next) skip("Its items are not files of the fixture.");
        const { lab } = subject.setting;
        await lab.inWorkspace(async (workspace) => {
          const earlier = await onePage(example, workspace);
          if (!cursorOf(earlier)) skip("It gives no cursor.");
          await lab.prepare(workspace, `rm ${shellPath(`./${gone}`)}`);
          const run = await onePage(example, workspace, earlier);
          if (run.exitCode !== 0 || fileOf(example, pageOf(run)?.[0]) === next) return;
          const now = pageOf(await example.run({ workspace })) ?? [];
          if (fileOf(example, now[0]) === next) fail(run, `After ${gone} was removed, the next page skipped ${next}.`);
        });
      }),
  },
];
