// Node's own HTTP server in front of a worker process, with no token, no validation and no bounds.
import { createServer } from "node:http";
import { startWorker } from "./bare-worker.js";

const run = startWorker();
const server = createServer((request, response) => {
  let body = "";
  request.on("data", (chunk) => {
    body += chunk;
  });
  request.on("end", async () => {
    const data = await run(request.url.slice(1).replace("/", "_"), JSON.parse(body));
    response.setHeader("content-type", "application/json").end(JSON.stringify(data));
  });
});
server.listen(0, "127.0.0.1", () => console.error(`Listening on http://127.0.0.1:${server.address().port}`));
