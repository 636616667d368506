import * as v from "valibot";

/** The input that takes the words after `--`. */
export const toolCommandLine: v.GenericSchema<string[]> = v.pipe(
  v.array(v.string()),
  v.description("The tool's command line, after --"),
  v.metadata({ "x-command": true }),
);

export const requiredCommandLine: v.GenericSchema<string[]> = v.pipe(toolCommandLine, v.minLength(1));
