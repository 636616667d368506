import { beforeDoubleDash, flagValue } from "../../calling/client/argv.ts";
import { schemasOf } from "../../calling/client/command.ts";
import { commandIn } from "../../calling/client/command-line.ts";
import { declaredVariables } from "../../calling/client/environment.ts";
import type { RequestOptions } from "../../calling/client/request.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { MANIFEST_ERRORS } from "./manifest-source.ts";

/** These answer with data of their own, in place of the command's. */
const ABOUT_THE_TOOL = ["--help", "--describe"];

/** What a manifest says of one command line: who answers, in which version and shape, and which variables it reads. */
export function expectationsOf(argv: readonly string[], manifest: Manifest): RequestOptions & { variables: string[] } {
  const variables = declaredVariables(manifest);
  if (beforeDoubleDash(argv).some((word) => ABOUT_THE_TOOL.includes(word))) return { variables };
  const command = commandIn(argv, manifest);
  if (!command) {
    throw failure("INVALID_ARGUMENTS", "The command line names none of the manifest's commands: {commands}.", {
      values: { commands: manifest.commands.map(({ path }) => path.join(" ")).join(", ") },
    });
  }
  const schemaVersion = flagValue(argv, "schema-version") ?? command.schemaVersion;
  const fields = flagValue(argv, "fields")?.split(",");
  try {
    const schemas = schemasOf(command, { schemaVersion, fields });
    return { ...schemas, operation: command.operation, schemaVersion, variables };
  } catch (error) {
    if (!(error instanceof Failure && error.code === "INVALID_MANIFEST")) throw error;
    // Nothing has run yet, so it is a precondition here.
    throw new Failure(error.code, MANIFEST_ERRORS.INVALID_MANIFEST, error.template, error.options);
  }
}
