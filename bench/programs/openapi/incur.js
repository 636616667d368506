import { readFileSync } from "node:fs";
import { Cli } from "incur";

const { DESCRIPTION, GITHUB_SERVER } = process.env;
const openapi = JSON.parse(readFileSync(DESCRIPTION, "utf8"));

async function forward(request) {
  const { pathname, search } = new URL(request.url);
  return fetch(GITHUB_SERVER + pathname + search, { method: request.method, headers: request.headers });
}

// `compact` is incur's own setting for fewer tokens.
await Cli.create("github", { version: "1.0.0", fetch: forward, openapi, openapiConfig: { compact: true } }).serve();
