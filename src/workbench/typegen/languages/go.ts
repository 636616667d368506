import {
  GoRenderer,
  GoTargetLanguage,
  getOptionValues,
  goOptions,
  type Namer,
  type RenderContext,
} from "quicktype-core";
import { literal } from "../spelling.ts";
import type { Client, Method } from "./client.ts";
import { GO_CALLS, GO_CONTRACT, GO_IMPORTS } from "./go-runtime.ts";
import { NOTICE, namesAsGiven, writeClasses } from "./quicktype.ts";
import { type Classes, type Shape, secretFieldsOf } from "./shapes.ts";

class Renderer extends GoRenderer {
  protected override makeNamedTypeNamer(): Namer {
    return namesAsGiven();
  }

  /** A struct cannot have a field and a method of one name. */
  protected override forbiddenForObjectProperties(): { names: string[]; includeGlobalForbidden: boolean } {
    return { names: ["String", "GoString"], includeGlobalForbidden: false };
  }

  /** `encoding/json` reads a struct with no help, so none gets functions of its own. */
  protected override forEachTopLevel(): boolean {
    return false;
  }
}

class Language extends GoTargetLanguage {
  protected override makeRenderer(context: RenderContext): Renderer {
    return new Renderer(this, context, getOptionValues(goOptions, {}));
  }
}

const SCALARS = { any: "any", string: "string", integer: "int64", number: "float64", boolean: "bool" };

function typeOf(shape: Shape): string {
  if ("of" in shape) return `${shape.kind === "array" ? "[]" : "map[string]"}${typeOf(shape.of)}`;
  return (shape.nullable ? "*" : "") + (shape.kind === "class" ? shape.name : SCALARS[shape.kind]);
}

function methodsOf({ name, eventsName, summary, ...method }: Method): string {
  const parameters = `ctx context.Context, input ${typeOf(method.input)}, options CallOptions`;
  const data = typeOf({ ...method.data, nullable: false });
  const both = `${data}, ${typeOf({ ...method.item, nullable: false })}`;
  return `
// ${name}: ${summary}
func (c *Client) ${name}(${parameters}) (*ToolEnvelope[${data}], error) {
\treturn call[${data}](ctx, c, command${name}, input, options)
}

// ${eventsName}: ${summary}, as events.
func (c *Client) ${eventsName}(${parameters}) iter.Seq2[*ToolEvent[${both}], error] {
\treturn stream[${both}](ctx, c, command${name}, input, options)
}
`;
}

const commandOf = ({ name, words, timeoutMs, manifest }: Method): string =>
  `var command${name} = command{[]string{${words.join(", ")}}, ${timeoutMs}, ${manifest}}\n`;

/** The `fmt` package would otherwise print every field of a struct. */
function printersOf(classes: Classes, name: string): string {
  const secrets = secretFieldsOf(classes, name).map(literal);
  if (secrets.length === 0) return "";
  return `
func (v ${name}) String() string { return withoutSecrets(v, ${secrets.join(", ")}) }

func (v ${name}) GoString() string { return v.String() }
`;
}

export async function generate({ name, classes, methods }: Client): Promise<string> {
  const file = await writeClasses(classes, new Language());
  const structs = file
    .slice(file.search(/^type /m))
    .replaceAll(/^import "encoding\/json"\n+/gm, "")
    // quicktype would write null for a field of any type that is not set.
    .replace(/^(\t\S+ +interface\{\} +`json:"(?!-")[^"]*)"`$/gm, '$1,omitempty"`');
  return `// ${NOTICE}

package ${name.toLowerCase()}tool

${GO_IMPORTS}

${structs}
${[...classes.keys()].map((struct) => printersOf(classes, struct)).join("")}${GO_CONTRACT}${GO_CALLS}${methods.map(methodsOf).join("")}
${methods.map(commandOf).join("")}`;
}
