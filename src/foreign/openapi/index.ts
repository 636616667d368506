// Makes a tool from an OpenAPI description.
import { type Command, group, jsonSchema, query, type Tool, tool } from "../../index.ts";
import { type Description, mistakeIn } from "../description/read.ts";
import { blueprintOf, routeOf } from "./blueprint.ts";
import { listOf, type Part, partOf, proseOf, textOf, Unsupported } from "./description.ts";
import { groupNameOf, groupsOf, namesIn, toolNameOf } from "./names.ts";
import { entriesOf, type OperationEntry } from "./operation.ts";
import { readCommand } from "./reads.ts";
import { joined } from "./references.ts";
import { Services } from "./services.ts";
import { upgradeRoot } from "./swagger.ts";
import { writeCommand } from "./writes.ts";

const READS = ["GET", "HEAD", "OPTIONS"];

/** A command for an operation that cannot be called. It is listed in help, and fails with the reason. */
function unavailable(entry: OperationEntry, cause: string): Command {
  const values = { route: routeOf(entry), reason: proseOf(cause, 400) };
  return query({
    summary: `Unavailable: ${values.reason}`,
    description: `(${values.route})`,
    output: jsonSchema({}),
    errors: { OPERATION_UNAVAILABLE: { exit: 3, retryable: false, summary: "The operation cannot be a command" } },
    run(_, ctx): never {
      throw ctx.error("OPERATION_UNAVAILABLE", "{route} cannot be called: {reason}", { values });
    },
  });
}

function commandOf(entry: OperationEntry, services: Services, name: string): Command {
  try {
    const blueprint = blueprintOf(entry, services, name);
    return READS.includes(entry.method) ? readCommand(blueprint) : writeCommand(blueprint);
  } catch (error) {
    // One operation that is described badly must not cost the user all the others.
    const isRefusal = error instanceof Unsupported || /^(?:Declaration|Schema)Error$/.test((error as Error).name);
    if (isRefusal) return unavailable(entry, (error as Error).message);
    throw error;
  }
}

function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= make();
    return value;
  };
}

function toolOf(root: Part): Tool {
  const { title, version } = partOf(root.info);
  const name = toolNameOf(textOf(title));
  const services = new Services(name, root);
  const tags = listOf(root.tags).map(partOf);
  const summaries = new Map(tags.map((tag) => [groupNameOf(textOf(tag.name)), proseOf(tag.description, 100)]));
  const groups = [...groupsOf(entriesOf(root))].map(([word, entries]) => {
    const load = (): ReturnType<typeof group> => {
      const named = [...namesIn(word, entries)];
      const commands = named.map(([own, entry]) => [
        own,
        once(() => commandOf(entry, services, `${name}_${word}_${own}`)),
      ]);
      return group({ summary: summaries.get(word) || undefined, commands: Object.fromEntries(commands) });
    };
    return [word, once(load)];
  });
  return tool({
    name,
    version: proseOf(version, 60) || "0",
    summary: proseOf(title, 100) || undefined,
    commands: { ...Object.fromEntries(groups), auth: () => services.auth },
  });
}

/** `references` are the folders and origins that the description may refer to, besides its own folder. */
export async function openApiTool(description: Description, references: readonly string[] = []): Promise<Tool> {
  const { file, value, lineOf } = description;
  const document = partOf(value);
  const key = document.swagger ? "swagger" : "openapi";
  const version = proseOf(document[key], 20);
  if (!(key === "swagger" ? /^2(?:\.0)?$/ : /^3(?:\.[01]\b|$)/).test(version)) {
    const message = "{place}: version {version} cannot be read. Use Swagger 2.0, or OpenAPI 3.0 or 3.1.";
    throw mistakeIn(file, await lineOf?.([key]), message, { version });
  }
  const root = await joined(description, references);
  return toolOf(root.swagger ? upgradeRoot(root) : root);
}
