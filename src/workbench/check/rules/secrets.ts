import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import type { Flag } from "../../../foundations/contract/flags.ts";
import { flagsOf } from "../../../foundations/flags/model.ts";
import { apply, retriedApplication, withApplication } from "../effects.ts";
import { SECRET_CANARY } from "../environment.ts";
import { type Field, fieldsOf, revealedIn } from "../fields.ts";
import { answers, machineRuns, unlessSkipped } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, outcome, type Run } from "../run.ts";
import type { Subject } from "../subject.ts";
import { filesHolding } from "../tree.ts";
import { each, fail, skip, some } from "../verdict.ts";
import { WORKSPACE } from "../workspace.ts";
import { viaInput } from "./inputs.ts";

const secretsOf = (subject: Subject): [Flag, ...Flag[]] =>
  some(
    flagsOf(subject.manifest.input).filter(({ schema }) => schema["x-secret"]),
    "It has no secret input.",
  );

const marks = ({ command }: Subject, mark: string): boolean =>
  JSON.stringify(command?.output ?? {}).includes(`"${mark}"`);

/** stdout without the secrets that the tool may reveal. Text mode does not say where those are, so it is not judged. */
function unrevealed(run: Run, subject: Subject): string {
  if (!marks(subject, "x-reveal")) return run.stdout;
  const values = revealedIn(run.envelope).map(([, value]) => JSON.stringify(value));
  return run.mode === "text" ? "" : values.reduce((rest, value) => rest.replace(value, ""), run.stdout);
}

function isExposed({ value, schemas }: Field, mayReveal: boolean): boolean {
  if (typeof value !== "string" || value === "[redacted]") return false;
  return schemas.some((schema) => schema["x-secret"]) && !(mayReveal && schemas.some((schema) => schema["x-reveal"]));
}

export const secretRules: Rule[] = [
  {
    id: "secret-not-shown",
    level: "core",
    anyTool: true,
    summary: "A secret input appears in no output",
    fix: "Replace each secret's value in everything written to stdout and stderr, errors and --debug included.",
    async command(subject, target) {
      const { secrets, passedSecrets } = subject.setting.lab;
      // A tool with no manifest can still be given a secret with --env.
      const flags = subject.command || passedSecrets.length === 0 ? secretsOf(subject) : [];
      const example = await subject.lead();
      const input = example.reading.input && {
        ...example.reading.input,
        ...Object.fromEntries(flags.map(({ property }) => [property, SECRET_CANARY])),
      };
      const inputs = input ? [input, { ...input, sobreUnknownField: 1 }] : [];
      const [given, ...others] = await Promise.all([
        Promise.all(inputs.map((value) => example.run(viaInput(JSON.stringify(value))))),
        machineRuns(subject),
        example.plain("text"),
        subject.command ? [example.run({ flags: ["--debug"] }), example.run({ flags: ["--help"] })] : [],
        target.described(),
      ]);
      for (const run of await Promise.all([given, ...others].flat())) {
        const channel = (["stdout", "stderr"] as const).find((name) =>
          secrets.some((value) => (name === "stdout" ? unrevealed(run, subject) : run.stderr).includes(value)),
        );
        if (channel) fail(run, `${channel} shows the secret's value.`);
      }
      const delivered = passedSecrets.length > 0 || flags.some(({ schema }) => schema["x-env"]);
      if (!delivered && (given[0]?.exitCode ?? 2) === EXIT.invalidArguments) {
        skip("No way was found to give it a secret.");
      }
    },
  },
  {
    id: "secret-not-in-argv",
    level: "core",
    summary: "A secret cannot be given on the command line",
    fix: "Take secrets from the environment, a file or stdin: other users can read a command line.",
    async command(subject) {
      await each(secretsOf(subject), async ({ property, name }) => {
        if (subject.manifest.positional.includes(property)) fail(undefined, `The secret ${property} is a positional.`);
        const [example] = await subject.successes();
        const run = await example.run({ flags: [`--${name}`, "from-argv"] });
        if (gaveData(run)) fail(run, `Given --${name} with a value, it ${outcome(run)}.`);
      });
    },
  },
  {
    id: "secret-not-stored",
    level: "effects",
    summary: "A real run writes no secret to a journal or log",
    fix: "Leave secrets out of whatever is saved, and read them again on resume.",
    async effect(subject) {
      if (!secretsOf(subject).some(({ schema }) => schema["x-env"]) && subject.setting.lab.passedSecrets.length === 0) {
        skip("No way was found to give it a secret.");
      }
      await withApplication(subject, async (example, workspace) => {
        const holding = (): string[] => filesHolding(workspace.root, subject.setting.lab.secrets);
        const before = holding();
        const run = await apply(example, { workspace });
        const file = holding().find((path) => !before.includes(path));
        if (file) fail(run, `The secret's value was written to ${WORKSPACE}/${file}.`);
      });
    },
  },
  {
    id: "secret-output-redacted",
    level: "core",
    summary: "A secret output field is redacted, unless a first real run reveals it",
    fix: 'Write "[redacted]" for an x-secret field. With x-reveal, give the value once, and set meta.revealed.',
    async command(subject) {
      if (!marks(subject, "x-secret")) skip("It has no secret output.");
      const retries = subject.hasEffects ? unlessSkipped(retriedApplication(subject).then(({ retry }) => [retry])) : [];
      const runs = (await Promise.all([answers(subject), retries])).flat().filter(gaveData);
      for (const run of some(runs, "No example gave data.")) {
        const { data, meta } = run.envelope ?? {};
        const mayReveal = Boolean(meta?.revealed) && !meta?.replayed && (data as { dryRun?: unknown })?.dryRun !== true;
        const field = [...fieldsOf(data, subject.manifest.output)].find((one) => isExposed(one, mayReveal));
        if (field) fail(run, `The secret field ${field.path} is written in clear.`);
      }
    },
  },
];
