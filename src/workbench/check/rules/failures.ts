import { unknownFlagRun, withoutOperand } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { isObject, type Run } from "../run.ts";
import { fail, quote, some } from "../verdict.ts";
import { stackTraceIn } from "./leaks.ts";

const COMPLAINT = /^(?:[\w./-]+: )?(?:error|fatal)(?::|\]| -).*|^\[(?:error|fatal)\].*/im;
const MISSING_FILE = /^.*(?:no such file|cannot open|could not open|does not exist).*/im;
const ABOUT_AN_ERROR = /^(?:errors?|message|msg|code|ok|status|success|details?|reason)$/i;

/** `alone` leaves out a document that has other fields too, which may be data that is about an error. */
function errorIn({ document }: Run, alone: boolean): string | undefined {
  if (!isObject(document) || (alone && !Object.keys(document).every((key) => ABOUT_AN_ERROR.test(key)))) {
    return undefined;
  }
  const { error, errors, ok, success, status } = document;
  const hasError = [error, errors].flat().some((one) => (isObject(one) ? Object.keys(one).length > 0 : one));
  return hasError || ok === false || success === false || status === "error" ? JSON.stringify(document) : undefined;
}

export const failureRules: Rule[] = [
  {
    id: "error-exits-nonzero",
    level: "core",
    anyTool: true,
    summary: "A run that reports an error does not exit 0",
    fix: "Exit with a code other than 0 whenever the work was not done. Call anything less a warning.",
    async command(subject) {
      const lead = await subject.lead();
      const usual = await lead.plain();
      const missing = withoutOperand(lead);
      const plain = await Promise.all((await subject.finished()).map((example) => example.plain()));
      const troubled = await Promise.all([unknownFlagRun(subject), ...(missing ? [lead.run(missing)] : [])]);
      const ended = [...plain, ...troubled].filter((run) => !run.stopped);
      for (const run of some(ended, "No run ended.").filter(({ exitCode }) => exitCode === 0)) {
        const isTroubled = troubled.includes(run);
        // An envelope's `ok` has a rule of its own.
        const hasEnvelope = run.envelope && !subject.setting.foreign;
        const said =
          COMPLAINT.exec(run.stderr)?.[0] ??
          stackTraceIn(run.stderr) ??
          (run.document === undefined ? COMPLAINT.exec(run.stdout)?.[0] : undefined) ??
          (isTroubled && !MISSING_FILE.test(usual.stderr) ? MISSING_FILE.exec(run.stderr)?.[0] : undefined) ??
          (hasEnvelope ? undefined : errorIn(run, !isTroubled || errorIn(usual, false) !== undefined));
        if (said) fail(run, `It exited 0 after saying ${quote(said)}`);
      }
    },
  },
];
