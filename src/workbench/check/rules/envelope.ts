import { BUILT_IN_ERRORS, type BuiltInCode, EXIT } from "../../../foundations/contract/exit-codes.ts";
import { unknownIn, withoutUnknown } from "../../../foundations/schema/optional.ts";
import { fieldsOf, validatorOf } from "../fields.ts";
import { answers, type Enveloped, envelopes, machineRuns, streams, unlessSkipped } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, isObject, itemsOf, outcome, parsed } from "../run.ts";
import { envelopeProblem } from "../schemas.ts";
import type { Subject } from "../subject.ts";
import { fail, quote, skip, some } from "../verdict.ts";

const KEYS = ["schemaVersion", "operation", "ok", "data", "error", "warnings", "meta"];

export const isContractExit = (code: number): boolean => code === 0 || (code >= 2 && code <= 5) || code > 128;

/** The envelopes that the command's manifest speaks for, which leaves out those that it only passed on. */
async function ownEnvelopes(subject: Subject): Promise<Enveloped[]> {
  const runs = (await envelopes(subject)).filter(
    (run) => !subject.runsCommands || run.envelope.operation === subject.operation,
  );
  return some(runs, "It only passed on another tool's answers.");
}

async function withData(subject: Subject): Promise<Enveloped[]> {
  const runs = (await ownEnvelopes(subject)).filter((run) => gaveData(run) || run.envelope.data != null);
  return some(runs, "No example gave data.");
}

async function failures(subject: Subject): Promise<Enveloped[]> {
  return some(
    (await ownEnvelopes(subject)).filter((run) => run.code !== undefined),
    "No run gave an error.",
  );
}

export const envelopeRules: Rule[] = [
  {
    id: "envelope-shape",
    level: "core",
    summary: "Every answer is an envelope",
    fix: "Validate the output against spec/envelope.schema.json.",
    async command(subject) {
      const runs = some(
        (await answers(subject)).filter((run) => run.document !== undefined),
        "It wrote no JSON.",
      );
      for (const run of runs) {
        const problem = envelopeProblem(run.document);
        if (problem) fail(run, `In the envelope, ${problem.message}.`);
      }
    },
  },
  {
    id: "envelope-order",
    level: "core",
    summary: "The envelope's keys come in the fixed order",
    fix: `Write the keys in this order: ${KEYS.join(", ")}.`,
    async command(subject) {
      for (const run of await envelopes(subject)) {
        const keys = Object.keys(run.envelope).filter((key) => KEYS.includes(key));
        if (`${keys}` !== `${KEYS.filter((key) => keys.includes(key))}`) fail(run, `The order is ${keys.join(", ")}.`);
      }
    },
  },
  {
    id: "envelope-one-line",
    level: "core",
    summary: "The envelope is on one line",
    fix: "Do not indent the envelope; people have the text format.",
    async command(subject) {
      const runs = (await envelopes(subject)).filter((run) => parsed(run.stdout) !== undefined);
      for (const run of some(runs, "No envelope stood alone.")) {
        if (run.lines.length > 1) fail(run, `The envelope takes ${run.lines.length} lines.`);
      }
    },
  },
  {
    id: "envelope-identity",
    level: "core",
    summary: "The envelope names the operation and schema version that the manifest gives",
    fix: "Take `operation` and `schemaVersion` from the declaration that the manifest comes from.",
    async command(subject) {
      const command = subject.manifest;
      // A parser may give up before it has recognised the command.
      const runs = (await ownEnvelopes(subject)).filter((run) => run.exitCode !== EXIT.invalidArguments);
      for (const run of some(runs, "Every run was a usage error.")) {
        for (const key of ["operation", "schemaVersion"] as const) {
          const [said, declared] = [run.envelope[key], command[key]].map((value) => JSON.stringify(value));
          if (said !== declared) fail(run, `${key} is ${said}, and the manifest says ${declared}.`);
        }
      }
    },
  },
  {
    id: "data-schema",
    level: "core",
    summary: "The data matches the command's output schema",
    fix: "Validate the result against the published schema before writing it.",
    async command(subject) {
      for (const run of await withData(subject)) {
        const problemOf = validatorOf(withoutUnknown(subject.manifest.output, unknownIn(run.envelope)));
        const problem = problemOf(run.envelope.data ?? null);
        if (problem) fail(run, `In the data, ${problem.message}.`);
      }
    },
  },
  {
    id: "declared-fields",
    level: "core",
    summary: "No undeclared field leaves the tool",
    fix: "Add the field to the schema, or drop it before writing.",
    async command(subject) {
      const { output, item } = subject.manifest;
      if (!/"properties"/.test(JSON.stringify([output, item]))) skip("Its schemas list no properties.");
      const [results, streamed] = await Promise.all([withData(subject), item ? unlessSkipped(streams(subject)) : []]);
      const samples = [
        ...results.map((run) => ({ run, schema: output, values: [run.envelope.data] })),
        ...streamed.map((run) => ({ run, schema: item ?? {}, values: itemsOf(run) })),
      ];
      for (const { run, schema, values } of samples) {
        for (const value of values) {
          for (const { path, value: field, schemas } of fieldsOf(value, schema)) {
            // The contract itself declares `dryRun`, and the exact form of a name that is not UTF-8.
            if (schemas.length > 0 || path === "dryRun" || (path.endsWith("Bytes") && typeof field === "string")) {
              continue;
            }
            fail(run, `The field ${path} is not in the schema.`);
          }
        }
      }
    },
  },
  {
    id: "failure-data",
    level: "core",
    summary: "A failure has no data, unless it is a partial result or a declared report",
    fix: "Set `data` to null on failure. A partial result exits 5 and says in `data` what was done.",
    async command(subject) {
      for (const run of await failures(subject)) {
        const hasData = run.envelope.data != null;
        if (run.exitCode === EXIT.partial && !hasData) fail(run, "It exited 5 without saying in `data` what was done.");
        // The contract does not fix how a report is declared, so any error of the command's own may carry one.
        const mayReport = !Object.hasOwn(BUILT_IN_ERRORS, run.code ?? "") && run.exitCode !== EXIT.invalidArguments;
        if (hasData && run.exitCode !== EXIT.partial && !mayReport) {
          fail(run, `It ${outcome(run)}, yet data is not null.`);
        }
      }
    },
  },
  {
    id: "error-declared",
    level: "core",
    summary: "Every error is built in or declared, and exits as declared",
    fix: "List the code in the command's `errors`, with the exit code and `retryable` that it really has.",
    async command(subject) {
      const { errors } = subject.manifest;
      for (const run of await failures(subject)) {
        const code = `${run.code}`;
        const own = Object.hasOwn(errors, code) ? errors[code] : undefined;
        const declared = own ?? BUILT_IN_ERRORS[code as BuiltInCode];
        if (!declared) fail(run, `The error ${quote(code)} is not in the manifest.`);
        if (run.exitCode === EXIT.partial) continue;
        if (run.exitCode !== declared.exit) {
          fail(run, `It ${outcome(run)}, which is declared to exit ${declared.exit}.`);
        }
        if (own && isObject(run.envelope.error) && run.envelope.error.retryable !== own.retryable) {
          fail(run, `${code} is declared with retryable: ${own.retryable}, and says otherwise.`);
        }
      }
    },
  },
  {
    id: "exit-code-known",
    level: "core",
    summary: "Every exit code is one of the contract's",
    fix: "Exit 2 for invalid arguments, 3 for an unmet precondition, 4 for a failure and 5 for a partial result.",
    async command(subject) {
      for (const run of await machineRuns(subject)) if (!isContractExit(run.exitCode)) fail(run, `It ${outcome(run)}.`);
    },
  },
  {
    id: "exit-code-agrees",
    level: "core",
    summary: "`ok` is true exactly when the exit code is 0",
    fix: "Derive the exit code and `ok` from one outcome, in one place.",
    async command(subject) {
      const runs = (await machineRuns(subject)).filter((run) => typeof run.envelope?.ok === "boolean");
      for (const run of some(runs, "It wrote no envelope.")) {
        if (run.envelope?.ok !== (run.exitCode === 0)) {
          fail(run, `It exited ${run.exitCode} with ok: ${run.envelope?.ok}.`);
        }
      }
    },
  },
];
