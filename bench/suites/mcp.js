// One 20-command tool, with the same zod schemas and handlers, served by Sobre and by incur.
// Tokens (gpt-tokenizer): all that a model reads and writes to find five commands and call each on this checkout. That is
// the tools' names, descriptions and input schemas, its own calls, and the results' text. Both servers use search-then-
// describe, their default, with the same queries and the same three steps, and no result is cut. A further row
// skips Sobre's describe step, since its search gives the inputs. Where a server sends `structuredContent` too, the
// last row counts that in place of the text, as the commonest hosts do.
// Speed: calls over stdio, from a client that only writes and parses lines, with one tool per command. Every server is
// warmed up first. Sobre's handlers run in a worker process, and incur's in its server. The bare servers check no input
// or output and write no evidence, so they are the limit for anything built on the SDK, with a worker and without.
// Start: the bare servers answer one call, and have no search or describe step. A process that only loads the commands
// and their zod schemas is the least that any server could take.
import { here, measure, report, timeNode } from "../harness.js";
import { startServer } from "../mcp-client.js";

export const peers = ["incur", "gpt-tokenizer", "zod"];

const BRIDGE = here(import.meta, "../../bin/sobre.js");
const TASKS = [
  ["list files in folder", "files list", { dir: "node_modules/ajv", count: 100 }],
  ["disk usage", "files usage", { dir: "node_modules/zod" }],
  ["largest files", "files largest", { dir: "node_modules/ai" }],
  ["installed packages", "packages list", { count: 50 }],
  ["recent commits", "git log", {}],
];

function start(program, { args = [], env, bridged } = {}) {
  const script = here(import.meta, `../programs/mcp/${program}.js`);
  const line = bridged ? [BRIDGE, "mcp", ...args, "--", process.execPath, script] : [script, "--mcp", ...args];
  return startServer(line, { env, cwd: here(import.meta, "../..") });
}

const STEPS = {
  sobre: (query, command, input) => ({
    search: ["repo_search", { query }],
    describe: ["repo_describe", { command }],
    call: ["repo_read", { command, input }],
  }),
  incur: (query, command, input) => ({
    search: ["search_tools", { query }],
    describe: ["get_tool_details", { name: command.replace(" ", "_") }],
    call: ["call_read_tool", { name: command.replace(" ", "_"), arguments: input }],
  }),
};

async function tokensOf(program, countTokens) {
  const server = await start(program);
  const { tools } = await server.request("tools/list");
  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const tokens = {
    tools: countTokens(server.instructions + JSON.stringify(shown)),
    search: 0,
    describe: 0,
    call: 0,
    structured: 0,
  };
  for (const task of TASKS) {
    for (const [step, [name, input]] of Object.entries(STEPS[program](...task))) {
      const { content, structuredContent } = await server.request("tools/call", { name, arguments: input });
      const { text } = content[0];
      if (step === "search" && !text.replaceAll("_", " ").includes(task[1]))
        throw new Error(`${program} missed ${task[1]}`);
      if (text.includes("(cut")) throw new Error(`${program} cut ${task[1]}`);
      const asked = countTokens(name + JSON.stringify(input));
      tokens[step] += asked + countTokens(text);
      if (step === "call")
        tokens.structured += asked + countTokens(structuredContent ? JSON.stringify(structuredContent) : text);
    }
  }
  server.close();
  return tokens;
}

async function reportTokens() {
  const { countTokens } = await import("gpt-tokenizer");
  const [ours, theirs] = [await tokensOf("sobre", countTokens), await tokensOf("incur", countTokens)];
  const row = (work, parts, { target, without } = {}) => {
    const sum = (tokens, skipped) => ({
      value: parts.reduce((total, part) => total + (part === skipped ? 0 : tokens[part]), 0),
    });
    report(work, { sobre: sum(ours, without), incur: sum(theirs) }, { unit: "tokens", target });
  };
  const discovery = ["tools", "search", "describe"];
  row("MCP: discovery and five calls", [...discovery, "call"], { target: 2 });
  row("MCP: of that, discovery", discovery);
  row("MCP: the same, without Sobre's describe step", [...discovery, "call"], { without: "describe" });
  row("MCP: the same, in a host that shows structuredContent", [...discovery, "structured"]);
}

async function reportSpeed() {
  const servers = {
    sobre: await start("sobre", { args: ["--discovery", "direct"] }),
    incur: await start("incur", { env: { DISCOVERY: "direct" } }),
    "bare SDK": await start("bare"),
    "bare SDK with a worker": await start("bare", { args: ["--relay"] }),
  };
  const small = ["text_length", { text: "hello" }];
  for (const [work, [name, input], calls, atOnce] of [
    ["a small result", small, 3000, 1],
    ["a small result, 16 at a time", small, 3200, 16],
    ["100 files", ["files_sample", { dir: "node_modules/ajv" }], 500, 1],
  ]) {
    const contenders = Object.entries(servers).map(([label, { request }]) => [
      label,
      async () => {
        const params = { name: label === "sobre" ? `repo_${name}` : name, arguments: input };
        let left = calls;
        const callInTurn = async () => {
          while (left-- > 0) await request("tools/call", params);
        };
        const began = performance.now();
        await Promise.all(Array.from({ length: atOnce }, callInTurn));
        return { ms: ((performance.now() - began) * 1000) / calls };
      },
    ]);
    await measure(Object.fromEntries(contenders), 1);
    const results = await measure(Object.fromEntries(contenders));
    report(`MCP: 1,000 calls with ${work}`, results, { peers: ["incur"], target: 1 });
  }
  for (const server of Object.values(servers)) server.close();
}

async function reportBridge() {
  const server = await start("sobre", { args: ["--discovery", "direct"], bridged: true });
  const call = async () => {
    const began = performance.now();
    await server.request("tools/call", { name: "repo_text_length", arguments: { text: "hello" } });
    return { ms: performance.now() - began };
  };
  const alone = () =>
    timeNode([here(import.meta, "../programs/mcp/sobre.js"), "text", "length", "--text=hello", "--json"]);
  report("MCP: one call through sobre mcp", await measure({ sobre: call, "the tool alone": alone }, 11), {
    target: 10,
  });
  server.close();
}

async function reportStart() {
  for (const copies of [1, 25]) {
    const env = { COPIES: `${copies}` };
    const firstCall = (program) => async () => {
      const began = performance.now();
      const server = await start(program, { env });
      await server.request("tools/list");
      for (const [name, input] of Object.values(STEPS[program]("count characters", "text length", { text: "a" }))) {
        await server.request("tools/call", { name, arguments: input });
      }
      server.close();
      return { ms: performance.now() - began };
    };
    const bareCall = (args) => async () => {
      const began = performance.now();
      const server = await start("bare", { args, env });
      await server.request("tools/call", { name: "text_length", arguments: { text: "a" } });
      server.close();
      return { ms: performance.now() - began };
    };
    const contenders = {
      sobre: firstCall("sobre"),
      incur: firstCall("incur"),
      "bare SDK": bareCall([]),
      "bare SDK with a worker": bareCall(["--relay"]),
      "the commands alone": () => timeNode([here(import.meta, "../programs/mcp/commands.js")], { env }),
    };
    const work = `MCP: start, search, describe and call, ${copies * 20} commands`;
    report(work, await measure(contenders, 9), { peers: ["incur"], target: 2 });
  }
}

/** The walk is linear if an item costs no more in the longer list. */
async function reportWalk() {
  const server = await start("long-list");
  async function walk(count) {
    const began = performance.now();
    let cursor;
    do {
      const { content } = await server.request("tools/call", { name: "long_rows", arguments: { count, cursor } });
      cursor = /^nextCursor: "(.*)"$/m.exec(content[0].text)?.[1];
    } while (cursor);
    return { ms: ((performance.now() - began) * 10_000) / count };
  }
  const results = await measure({ sobre: () => walk(100_000), "in a list of 10,000": () => walk(10_000) });
  report("MCP: 10,000 items of a walk through a list of 100,000", results);
  server.close();
}

export async function run() {
  await reportTokens();
  await reportSpeed();
  await reportBridge();
  await reportStart();
  await reportWalk();
}
