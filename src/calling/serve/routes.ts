// What one caller can ask for over HTTP.
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { HTTP } from "../../foundations/contract/http.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { CONTRACT_VERSION, type Manifest } from "../../foundations/contract/manifest.ts";
import type { Toolbox } from "../agents/toolbox.ts";
import { refusal } from "../client/errors.ts";
import { excerpt } from "../client/results.ts";
import { advised, type Vocabulary } from "../gateway/advice.ts";
import type { Offer } from "../gateway/backend.ts";
import type { Desk } from "../gateway/desk.ts";
import type { GatewayAnswer, Order } from "../gateway/order.ts";
import { headerOf, type Incoming, type Outgoing, respond } from "./http.ts";
import type { McpEndpoint } from "./mcp-http.ts";
import { streamed } from "./ndjson.ts";
import { openApiOf, routeOf } from "./openapi.ts";
import { parametersOf, readJson, readOrder } from "./parameters.ts";

/** A JSON-RPC message holds a call's arguments this far down. */
const MESSAGE_DEPTH = 3;

const OVER_HTTP: Vocabulary = {
  controlsOf: (command) => Object.keys(parametersOf(command)),
  inputName: (_, property) => property,
  commandName: ({ operation }) => operation,
  takesWholeLists: true,
  help: "GET /openapi.json describes the input.",
};

export interface RouteSettings {
  toolbox: Toolbox;
  version: string;
  bodyBytes: number;
  /** The path under which the gateway is mounted. */
  base: string;
  log(line: string): void;
}

const described = (data: Manifest): GatewayAnswer => {
  const frame = { schemaVersion: "1", operation: data.name, ok: true, data, error: null, warnings: [] };
  return { ...frame, exitCode: EXIT.ok, stderr: "" } as GatewayAnswer;
};

/** The path below `base`, without a final slash, and the query. A path outside `base` matches no route. */
function partsOf(target: string, base: string): { path: string; query: string } {
  const mark = target.indexOf("?");
  const whole = mark < 0 ? target : target.slice(0, mark);
  const query = mark < 0 ? "" : target.slice(mark + 1);
  const isBelow = whole === base || (whole.startsWith(base) && whole[base.length] === "/");
  return { path: isBelow ? whole.slice(base.length, whole.endsWith("/") ? -1 : undefined) : "?", query };
}

export class Routes {
  readonly #settings: RouteSettings;
  readonly #desk: Desk;
  readonly #offers: Map<string, Offer>;
  #openApi: string | undefined;
  #mcp: Promise<McpEndpoint> | undefined;

  constructor(settings: RouteSettings) {
    this.#settings = settings;
    this.#desk = settings.toolbox.desk;
    this.#offers = new Map(this.#desk.commands.map((offer) => [routeOf(offer), offer]));
  }

  async answer(request: Incoming): Promise<Outgoing> {
    const { base, toolbox } = this.#settings;
    const { path, query } = partsOf(request.target, base);
    const offer = this.#offers.get(path);
    try {
      const isCall = offer && (request.method === "POST" || request.method === "DELETE");
      return await (isCall ? this.#call(offer, request, query) : this.#other(path, request));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const { operation = toolbox.name, schemaVersion } = offer?.command ?? {};
      const response = respond(await this.#desk.refuse(error, operation, schemaVersion));
      const isWrongMethod = offer && request.method !== "DELETE" && error.code === "NOT_FOUND";
      return isWrongMethod
        ? { ...response, status: 405, headers: { ...response.headers, allow: "POST, DELETE" } }
        : response;
    }
  }

  async #call(offer: Offer, request: Incoming, query: string): Promise<Outgoing> {
    const { base, bodyBytes } = this.#settings;
    const { gone } = request;
    const key = headerOf(request, "idempotency-key");
    const { input, controls } = readOrder(offer.command, await request.body(bodyBytes), query, key);
    const order: Order = { offer, input, controls, gone };
    if (request.method === "DELETE") return this.#job("DELETE", this.#desk.idOf(order));
    if (headerOf(request, "accept")?.includes(HTTP.ndjson)) {
      const patienceMs = Number.POSITIVE_INFINITY;
      return streamed(offer.command, gone, async (sink) =>
        this.#advised(await this.#desk.call({ ...order, sink, patienceMs })),
      );
    }
    const wait = /\bwait=(\d+)/.exec(headerOf(request, "prefer") ?? "")?.[1];
    if (wait !== undefined) order.patienceMs = Number(wait) * 1000;
    return respond(this.#advised(await this.#desk.call(order)), base);
  }

  #advised(answer: GatewayAnswer): GatewayAnswer {
    return advised(answer, this.#desk, OVER_HTTP);
  }

  async #other(path: string, request: Incoming): Promise<Outgoing> {
    const { toolbox, version, base, bodyBytes, log } = this.#settings;
    const { method } = request;
    if (path === "/mcp") {
      const depth = LIMITS.inputDepth + MESSAGE_DEPTH;
      const message = method === "POST" ? readJson(await request.body(bodyBytes), depth) : undefined;
      this.#mcp ??= import("./mcp-http.ts").then(({ mcpEndpoint }) => mcpEndpoint({ toolbox, version, log }));
      return (await this.#mcp)(request, message);
    }
    if (path.startsWith("/jobs/") && (method === "GET" || method === "DELETE")) {
      return this.#job(method, path.slice("/jobs/".length));
    }
    if (method === "GET" && path === "/openapi.json") {
      this.#openApi ??= JSON.stringify(openApiOf(this.#desk.offers, version, base));
      return { status: 200, headers: { "content-type": "application/json" }, body: this.#openApi };
    }
    const manifest = method === "GET" ? this.#manifestAt(path) : undefined;
    if (manifest) return respond(described(manifest));
    throw refusal("NOT_FOUND", "The gateway has no {method} {path}.", {
      values: { method, path: excerpt(path || "/") },
      hint: "A command is POST /TOOL/COMMAND, and GET /openapi.json lists them.",
    });
  }

  async #job(method: "GET" | "DELETE", id: string): Promise<Outgoing> {
    const isId = /^[\da-f]{1,64}$/.test(id);
    const answer = isId && (await (method === "GET" ? this.#desk.lookUp(id) : this.#desk.cancel(id)));
    if (answer) return respond(this.#advised(answer), this.#settings.base);
    throw refusal("NOT_FOUND", "There is no job {id}.", { values: { id: excerpt(id) } });
  }

  /** One tool's manifest, or at the root one for all of them, in which each command starts with its tool's name. */
  #manifestAt(path: string): Manifest | undefined {
    const { toolbox, version } = this.#settings;
    const { offers } = this.#desk;
    if (path === "") {
      const commands = offers.map(({ backend, command }) => ({
        ...command,
        path: [backend.manifest.name, ...command.path],
      }));
      return { contract: CONTRACT_VERSION, name: toolbox.name, version, commands };
    }
    const own = offers.filter(({ backend }) => `/${encodeURIComponent(backend.manifest.name)}` === path);
    if (!own[0]) return undefined;
    const { worker: _, env: __, ...manifest } = own[0].backend.manifest;
    return { ...manifest, commands: own.map(({ command }) => command) };
  }
}
