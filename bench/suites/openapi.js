// GitHub's description (13 MB, from @octokit/openapi) under `sobre wrap`, and mounted in incur. Both call a server on
// loopback that answers with the description's own examples. GITHUB_DESCRIPTION names a copy, to spare the download.
// Tokens (gpt-tokenizer): all that a model reads and writes in a new session to find one operation and call it, as the
// mean of five operations. That is the tools' definitions, its searches until the operation shows, the operation's
// details, the call and its whole result. Sobre's search gives the inputs, so a further row skips its details.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { here, measure, report, scratch, timeNodeWithMemory } from "../harness.js";
import { startServer } from "../mcp-client.js";

export const peers = ["incur", "gpt-tokenizer", "zod"];

const repo = { owner: "o", repo: "r" };
const TASKS = [
  ["get an issue", "issues/get", { ...repo, issue_number: 1 }],
  ["list branches", "repos/list-branches", repo],
  ["latest release", "repos/get-latest-release", repo],
  ["list pull requests", "pulls/list", repo],
  ["get a user", "users/get-by-username", { username: "u" }],
];

/** The package unpacks to 400 MB, so only the one file is taken from it. */
function fetchDescription() {
  const cwd = scratch();
  const file = "package/generated/api.github.com.json";
  const archive = execFileSync("npm", ["pack", "--silent", "@octokit/openapi"], { cwd, encoding: "utf8" }).trim();
  execFileSync("tar", ["-xzf", archive, file], { cwd });
  return join(cwd, file);
}

async function serveExamples({ paths, components }) {
  const routes = TASKS.map(([, id]) => {
    const [path, { get }] = Object.entries(paths).find(([, item]) => item.get?.operationId === id);
    let [example] = Object.values(get.responses[200].content["application/json"].examples);
    while (example.$ref ?? example.value?.$ref) {
      example = components.examples[(example.$ref ?? example.value.$ref).split("/").at(-1)];
    }
    return [new RegExp(`^${path.replace(/\{\w+\}/g, "[^/]+")}(?:\\?|$)`), JSON.stringify(example.value)];
  });
  const server = createServer(({ url }, response) => {
    response.setHeader("content-type", "application/json").end(routes.find(([route]) => route.test(url))[1]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

const STEPS = {
  sobre: (id) => {
    const command = id.replace("/", " ");
    return {
      search: "github_search",
      shows: (text) => text.split("\n").some((line) => line.startsWith(`${command} {`)),
      describe: ["github_describe", { command }],
      call: (input) => ["github_read", { command, input }],
    };
  },
  incur: (name) => ({
    search: "search_tools",
    shows: (text) => text.includes(`"${name}"`),
    describe: ["get_tool_details", { name }],
    call: (input) => ["call_read_tool", { name, arguments: input }],
  }),
};

async function tokensOf(program, line, env, countTokens) {
  const server = await startServer(line, { env });
  const { tools } = await server.request("tools/list");
  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const tokens = { tools: countTokens(server.instructions + JSON.stringify(shown)), search: 0, describe: 0, call: 0 };
  async function ask(step, [name, input]) {
    const [{ text }] = (await server.request("tools/call", { name, arguments: input })).content;
    if (text.includes("(cut")) throw new Error(`${program} cut the answer to ${name}`);
    tokens[step] += (countTokens(name + JSON.stringify(input)) + countTokens(text)) / TASKS.length;
    return text;
  }
  for (const [query, id, input] of TASKS) {
    const { search, shows, describe, call } = STEPS[program](id);
    // Both give five matches at a time.
    for (let offset = 0; !shows(await ask("search", [search, { query, ...(offset && { offset }) }])); offset += 5) {
      if (offset > 200) throw new Error(`${program} did not find ${id}`);
    }
    await ask("describe", describe);
    await ask("call", call(input));
  }
  server.close();
  return tokens;
}

export async function run() {
  const file = process.env.GITHUB_DESCRIPTION ?? fetchDescription();
  const server = await serveExamples(JSON.parse(readFileSync(file, "utf8")));
  const env = { DESCRIPTION: file, GITHUB_SERVER: `http://127.0.0.1:${server.address().port}` };
  const sobre = [here(import.meta, "../../bin/sobre.js"), "wrap", file];
  const incur = [here(import.meta, "../programs/openapi/incur.js")];

  const call = (line) => () =>
    timeNodeWithMemory([...line, "o", "r", "1", "--json"], { env: { ...process.env, ...env } });
  const times = await measure({ sobre: call([...sobre, "issues", "get"]), incur: call([...incur, "issues/get"]) });
  report("OpenAPI: one call on GitHub's description", times, { target: 2 });

  const { countTokens } = await import("gpt-tokenizer");
  const ours = await tokensOf("sobre", [...sobre, "--mcp", "--max-bytes", "64KiB"], env, countTokens);
  const theirs = await tokensOf("incur", [...incur, "--mcp"], env, countTokens);
  const row = (work, parts, { target, without } = {}) => {
    const sum = (tokens, some) => ({ value: some.reduce((total, part) => total + tokens[part], 0) });
    const own = parts.filter((part) => part !== without);
    report(work, { sobre: sum(ours, own), incur: sum(theirs, parts) }, { unit: "tokens", target });
  };
  const finding = ["tools", "search", "describe"];
  row("OpenAPI: find and call one operation through MCP", [...finding, "call"], { target: 2 });
  row("OpenAPI: the same, without Sobre's describe step", [...finding, "call"], { without: "describe" });
  row("OpenAPI: finding it, without the call and its result", finding);
  server.close();
}
