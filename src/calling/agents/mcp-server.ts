// A toolbox as an MCP server, on any transport.
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { declaresTasksExtension, type TaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import type { Attendance } from "../gateway/order.ts";
import type { Media } from "./content.ts";
import { type Questions, showsForms } from "./elicitation.ts";
import type { Reply } from "./replies.ts";
import { authored, named } from "./text.ts";
import type { Caller, Toolbox } from "./toolbox.ts";

const POLL_MS = 2000;

export interface ServerSettings {
  toolbox: Toolbox;
  version: string;
  summary?: string | undefined;
  /** Set where the host speaks for a person. A remote caller has only its token, which can never approve. */
  questions?: Questions | undefined;
  /** Tells a cancellation of a request from the loss of its connection. */
  signalsOf(context: ServerContext): Attendance & { answered?(): void };
  log(line: string): void;
}

function progressTo({ mcpReq }: ServerContext): Caller["onProgress"] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let last = -1;
  return (progress, total) => {
    // MCP wants each value to be larger than the one before, which a plan and then its run need not give.
    if (progress <= last || mcpReq.signal.aborted) return;
    last = progress;
    mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, total } }).catch(() => {});
  };
}

function blockOf({ base64, mediaType: mimeType }: Media, operation = ""): CallToolResult["content"][number] {
  const [type] = mimeType.split("/");
  if (type === "image" || type === "audio") return { type, data: base64, mimeType };
  return { type: "resource", resource: { uri: `sobre:${encodeURIComponent(operation)}`, mimeType, blob: base64 } };
}

function resultOf({ text, media, envelope, answer }: Reply): CallToolResult {
  const result: CallToolResult = { content: [{ type: "text", text }] };
  if (media) result.content.push(blockOf(media, answer?.operation));
  if (envelope) result.structuredContent = envelope as never;
  if (answer?.ok === false) result.isError = true;
  return result;
}

/** The job of some work that goes on. */
const jobOf = ({ answer }: Reply): string | undefined =>
  answer?.error?.code === "STILL_RUNNING" ? (answer.error.details as { job?: string } | undefined)?.job : undefined;

/** A task is a job under another name. Its id also says when it was made, so that no gateway has to remember. */
function tasksOf(toolbox: Toolbox): TaskStore {
  const taskOf = (taskId: string) => {
    const createdAt = new Date(Number(taskId.split("-")[1]) || 0).toISOString();
    return { taskId, createdAt, lastUpdatedAt: new Date().toISOString(), ttlMs: null, pollIntervalMs: POLL_MS };
  };
  const jobIn = (taskId: string): string => taskId.split("-")[0] as string;
  return {
    create: async ({ context }) => ({ ...taskOf(`${context?.job}-${Date.now()}`), status: "working" }),
    async get(taskId) {
      const reply = await toolbox.lookUp(jobIn(taskId));
      if (!reply) return undefined;
      if (jobOf(reply)) return { ...taskOf(taskId), status: "working" };
      if (reply.answer?.error?.code === "CANCELLED") return { ...taskOf(taskId), status: "cancelled" };
      return { ...taskOf(taskId), status: "completed", result: resultOf(reply) };
    },
    update: async (taskId) => (await toolbox.lookUp(jobIn(taskId))) !== undefined,
    cancel: async (taskId) => (await toolbox.desk.cancel(jobIn(taskId))) !== undefined,
  };
}

export function createServer({ toolbox, version, summary, questions, signalsOf, log }: ServerSettings): McpServer {
  const tasks = new TasksExtension(tasksOf(toolbox));
  const whole = new McpServer(
    { name: toolbox.name, version },
    { instructions: summary && authored(summary), extensions: [tasks] },
  );
  // The toolbox has schemas and checks of its own, so it answers beneath the SDK's list of tools.
  const { server } = whole;
  server.registerCapabilities({ tools: {} });
  const tell = (advice: string): void => log(`warning: APPROVAL_DENIED: ${advice}`);

  server.setRequestHandler("tools/list", () => ({ tools: toolbox.definitions as Tool[] }));
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: given = {} } }, context) => {
    const perRequest = context.mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
    const asks = questions && showsForms(perRequest?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities());
    const person = asks ? { ...questions.personFor([name, given], context), tell } : undefined;
    const { signal, gone, cancelsAfterDrop, answered } = signalsOf(context);
    const reply = await toolbox
      .call(name, given, { signal, gone, cancelsAfterDrop, onProgress: progressTo(context), person })
      .finally(answered);
    if (!reply) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${named(name)}.`);
    if (reply.answer?.question) return reply.answer.question as never;
    const job = jobOf(reply);
    return job && declaresTasksExtension(context) ? tasks.create(context, { context: { job } }) : resultOf(reply);
  });
  return whole;
}
