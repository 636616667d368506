import { compileValidator } from "../../../foundations/codec/validator.ts";
import { BUILT_IN_ERRORS, type BuiltInCode, EXIT } from "../../../foundations/contract/exit-codes.ts";
import { flagsOf } from "../../../foundations/flags/model.ts";
import type { Rule } from "../rule.ts";
import { outcome, parsed } from "../run.ts";
import { envelopeProblem, manifestProblem } from "../schemas.ts";
import { manifestIn, manifestOf } from "../target.ts";
import { each, fail, first, quote, skip, some } from "../verdict.ts";

export const manifestRules: Rule[] = [
  {
    id: "describe-envelope",
    level: "core",
    summary: "--describe answers with an envelope whose data is the manifest",
    fix: "Answer --describe with exit 0 and one envelope that has the manifest as its data.",
    async tool(target) {
      manifestOf(target);
      const run = await target.described();
      if (!manifestIn(run.document)) skip("The tool does not describe itself; the manifest came from a file.");
      if (run.exitCode !== 0) fail(run, `It ${outcome(run)}.`);
      if (envelopeProblem(parsed(run.stdout))) fail(run, `stdout is not one valid envelope: ${quote(run.stdout)}`);
    },
  },
  {
    id: "manifest-shape",
    level: "core",
    summary: "The manifest matches the manifest schema",
    fix: "Validate the manifest against spec/manifest.schema.json.",
    async tool(target) {
      const manifest = manifestOf(target);
      if (Object.keys(manifest).length === 1 && target.subjects.length === 1) skip("Only one command was described.");
      const problem = manifestProblem(manifest);
      if (problem) fail(await target.described(), `In the manifest, ${problem.message}.`);
    },
  },
  {
    id: "manifest-consistent",
    level: "core",
    summary: "The command's entry in the manifest agrees with itself and with the contract",
    fix: "Name the operation TOOL.PATH, declare every positional as an input, and keep the built-in errors' exit codes.",
    async command({ manifest: command }, { name, manifest, subjects, described }) {
      const run = await described();
      const wrong = (message: string): never => fail(manifestIn(run.document) && run, message);
      const operation = [name, ...command.path].join(".");
      if (manifest?.name && command.operation !== operation) wrong(`The operation should be named ${operation}.`);
      if (subjects.filter((other) => other.operation === operation).length > 1) wrong("It is listed twice.");
      for (const property of command.input.properties ? command.positional : []) {
        if (!command.input.properties?.[property]) wrong(`The positional ${property} is not an input property.`);
      }
      for (const [code, declared] of Object.entries(command.errors)) {
        const exit = code === "CANCELLED" ? undefined : BUILT_IN_ERRORS[code as BuiltInCode]?.exit;
        if (exit && declared?.exit !== exit) wrong(`${code} is a built-in error, which exits ${exit}.`);
      }
      if ([command.output, command.item].some((schema) => schema?.additionalProperties === false)) {
        wrong("Its schema forbids extra properties, so a caller would refuse a new field.");
      }
      for (const role of ["input", "output", "item"] as const) {
        try {
          compileValidator(command[role] ?? true);
        } catch (error) {
          wrong(`The ${role} schema is unusable: ${(error as Error).message}`);
        }
      }
    },
  },
  {
    id: "describe-command",
    level: "full",
    summary: "--describe after a command describes it and runs nothing",
    fix: "Handle --describe before the command's handler, wherever it stands among the arguments.",
    async tool(target) {
      manifestOf(target);
      if (!manifestIn((await target.described()).document)) skip("The tool does not describe itself.");
      await first(target.subjects, async (subject) => {
        const run = await (await subject.lead()).run({ flags: ["--describe"] });
        const commands = manifestIn(run.document)?.commands;
        const isDescribed = Array.isArray(commands) && commands.some((one) => one?.operation === subject.operation);
        if (run.exitCode !== 0 || !isDescribed) fail(run, `It ${outcome(run)} without describing the command.`);
      });
    },
  },
  {
    id: "example-ends",
    level: "core",
    anyTool: true,
    summary: "Every example ends by itself",
    fix: "Exit once the result is written. For an example that is only slow, raise --run-timeout.",
    command: (subject) =>
      each(some(subject.examples, "The command has no example."), async (example) => {
        const run = await example.plain();
        if (run.stopped === "size") fail(run, "It wrote more than 64 MiB, the default cap on a document.");
        if (run.stopped) {
          fail(run, `It was still running at the time limit${run.envelope ? ", after its result" : ""}.`);
        }
      }),
  },
  {
    id: "example-accepted",
    level: "core",
    summary: "No example is a usage error or a crash",
    fix: "Correct the example, or give it what it needs with --fixture and --env.",
    async command(subject) {
      const needsSecret = flagsOf(subject.manifest.input).some(({ schema }) => schema["x-secret"]);
      await each(await subject.finished(), async (example) => {
        const run = await example.plain();
        const said = run.envelope?.error?.message ?? run.stderr.trim().split("\n").at(-1);
        if (run.exitCode === EXIT.invalidArguments && needsSecret) skip("It may need a secret: pass one with --env.");
        if (run.exitCode === EXIT.invalidArguments || run.code === "INTERNAL" || run.code === "INVALID_OUTPUT") {
          fail(run, `It ${outcome(run)}: ${quote(`${said}`)}`);
        }
      });
    },
  },
];
