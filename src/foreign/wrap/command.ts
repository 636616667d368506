import { type Command, wrapper } from "../../index.ts";
import { DESCRIPTION_ERRORS } from "../description/read.ts";
import { wrap } from "./index.ts";
import { SHIPPED_NAMES } from "./shipped.ts";

const command: Command = wrapper({
  summary: "Put a program or an HTTP API under the contract, from a description",
  description: "What follows the description is the command line of the tool that it makes, --help and --mcp included.",
  source: `An adapter or an OpenAPI file, or a shipped adapter: ${SHIPPED_NAMES}`,
  errors: DESCRIPTION_ERRORS,
  load: (source) => wrap(source),
});

export default command;
