// The `operations` commands act for the command that began an operation, so they must not get round that command's policy.
import { isObject } from "../../foundations/schema/keywords.ts";
import { refusal } from "../client/errors.ts";
import type { Backend } from "./backend.ts";
import type { Policy } from "./policy.ts";

/** Gives a backend that refuses to resume, undo or settle an operation of a command that the policy denies. */
export function withoutDenied(backend: Backend, policy: Policy): Backend {
  const denied = backend.manifest.commands.filter((command) => command.effect !== "read" && !policy.serves(command));
  if (denied.length === 0) return backend;

  const send: Backend["send"] = async (path, input, options, sink) => {
    if (input.id === undefined) return backend.send(path, input, options, sink);
    const shown = await backend.send(
      ["operations", "show"],
      { id: input.id },
      { fields: ["command"], signal: options.signal },
    );
    if (!shown.ok) return { ...shown, operation: [backend.manifest.name, ...path].join(".") };
    const words = isObject(shown.data) && shown.data.command;
    const command = denied.find((one) => one.path.join(" ") === words);
    if (!command) return backend.send(path, input, options, sink);
    throw refusal("NOT_ALLOWED", "That is an operation of {operation}, which the policy does not allow.", {
      values: { operation: command.operation },
    });
  };
  return { ...backend, send };
}
