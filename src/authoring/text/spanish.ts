import effects from "./spanish/effects.ts";
import help from "./spanish/help.ts";
import http from "./spanish/http.ts";
import input from "./spanish/input.ts";
import openapi from "./spanish/openapi.ts";
import operations from "./spanish/operations.ts";
import output from "./spanish/output.ts";
import runs from "./spanish/runs.ts";
import screen from "./spanish/screen.ts";
import wrap from "./spanish/wrap.ts";

/** The built-in messages in Spanish, by their English text. */
const spanish: Record<string, string> = {
  ...screen,
  ...help,
  ...input,
  ...runs,
  ...output,
  ...effects,
  ...operations,
  ...http,
  ...openapi,
  ...wrap,
};

export default spanish;
