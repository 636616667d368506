import {
  type ClassType,
  getOptionValues,
  JSONPythonRenderer,
  type Namer,
  PythonTargetLanguage,
  pythonOptions,
  type RenderContext,
  type Sourcelike,
} from "quicktype-core";
import { literal } from "../spelling.ts";
import type { Client, Method } from "./client.ts";
import { PYTHON_CALLS, PYTHON_CONTRACT, PYTHON_IMPORTS } from "./python-runtime.ts";
import { namesAsGiven, writeClasses } from "./quicktype.ts";
import { type Classes, type Shape, secretFieldsOf } from "./shapes.ts";

class Renderer extends JSONPythonRenderer {
  classes: Classes = new Map();

  /** A dataclass would otherwise show every field in a log or a traceback. */
  protected override emitClassMembers(type: ClassType): void {
    super.emitClassMembers(type);
    const secrets = secretFieldsOf(this.classes, this.sourcelikeToString(this.nameForNamedType(type)));
    if (secrets.length === 0) return;
    const attributes: string[] = [];
    this.forEachClassProperty(type, "none", (name, key) => {
      if (secrets.includes(key)) attributes.push(literal(this.sourcelikeToString(name)));
    });
    this.ensureBlankLine();
    this.emitBlock("def __repr__(self):", () =>
      this.emitLine(`return _without_secrets(self, ${attributes.join(", ")})`),
    );
  }

  protected override makeNamedTypeNamer(): Namer {
    return namesAsGiven();
  }

  protected override emitClosingCode(): void {}

  protected override emitImports(): void {
    for (const line of PYTHON_IMPORTS) this.emitLine(line);
    super.emitImports();
  }

  /** A docstring is a string, so it is written as one. */
  protected override emitDescriptionBlock(lines: Sourcelike[]): void {
    this.emitLine(literal(lines.map((line) => this.sourcelikeToString(line)).join(" ")));
  }
}

class Language extends PythonTargetLanguage {
  readonly #classes: Classes;

  constructor(classes: Classes) {
    super();
    this.#classes = classes;
  }

  protected override makeRenderer(context: RenderContext): Renderer {
    const renderer = new Renderer(this, context, getOptionValues(pythonOptions, { "python-version": "3.10" }));
    renderer.classes = this.#classes;
    return renderer;
  }
}

const SCALARS = { any: "Any", string: "str", integer: "int", number: "float", boolean: "bool" };

const KEYWORDS = new Set(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
  lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);

function methodName(name: string): string {
  const snake = name.replace(/(?!^)[A-Z]/g, "_$&").toLowerCase();
  return KEYWORDS.has(snake) ? `${snake}_` : snake;
}

function typeOf(shape: Shape): string {
  if (shape.nullable) return `${typeOf({ ...shape, nullable: false })} | None`;
  if (shape.kind === "class") return shape.name;
  if (!("of" in shape)) return SCALARS[shape.kind];
  return shape.kind === "array" ? `builtins.list[${typeOf(shape.of)}]` : `builtins.dict[str, ${typeOf(shape.of)}]`;
}

/** A function that turns parsed JSON into the shape. */
function readerOf(shape: Shape): string {
  if (shape.nullable) return `_nullable(${readerOf({ ...shape, nullable: false })})`;
  if (shape.kind === "class") return `${shape.name}.from_dict`;
  return "of" in shape ? `_${shape.kind}(${readerOf(shape.of)})` : "_same";
}

function methodsOf({ name, eventsName, summary, input, data, item, isInputOptional }: Method): string {
  const given = `input: "${typeOf(input)}${isInputOptional ? ' | None" = None' : '"'}`;
  const parameters = `self, ${given}, options: CallOptions = CallOptions()`;
  return `
    def ${methodName(name)}(${parameters}) -> "ToolEnvelope[${typeOf(data)}]":
        ${literal(summary)}
        return self._call(_${name}, input, options, ${readerOf(data)})

    def ${methodName(eventsName)}(${parameters}) -> "Generator[ToolEvent[${typeOf(data)}, ${typeOf(item)}], None, None]":
        ${literal(`${summary}, as events.`)}
        return self._stream(_${name}, input, options, ${readerOf(data)}, ${readerOf(item)})
`;
}

const commandOf = ({ name, words, timeoutMs, manifest }: Method): string =>
  `_${name} = ([${words.join(", ")}], ${timeoutMs}, ${manifest})\n`;

export async function generate({ name, classes, methods }: Client): Promise<string> {
  const types = await writeClasses(classes, new Language(classes));
  return `${types}

${PYTHON_CONTRACT}

class ${name}Client:${PYTHON_CALLS}${methods.map(methodsOf).join("")}

${methods.map(commandOf).join("")}`;
}
