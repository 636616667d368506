import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { needs, until } from "../../../test/support/process.js";

export const skip = needs(spawnSync("gitea", ["--version"]).status === 0, "needs gitea on PATH");

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

const settingsOf = (folder, port) => `
WORK_PATH = ${folder}
RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = ${process.getuid() === 0}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[attachment]
ALLOWED_TYPES = */*
[repository.release]
ALLOWED_TYPES = .txt,.bin
[cron.update_checker]
ENABLED = false
[log]
LEVEL = fatal
`;

/** Starts a Gitea on loopback with one user, `tester`. `api` calls it as that user, without Sobre. */
export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), "sobre-gitea-"));
  const port = await freePort();
  writeFileSync(join(folder, "app.ini"), settingsOf(folder, port));
  const config = ["--config", join(folder, "app.ini")];
  const env = { PATH: process.env.PATH, HOME: folder, USER: userInfo().username };
  const gitea = (...args) => execFileSync("gitea", [...config, ...args], { env, encoding: "utf8" });
  gitea("migrate");
  const account = ["--username=tester", "--email=tester@example.com", "--random-password"];
  const created = gitea("admin", "user", "create", ...account, "--must-change-password=false", "--access-token");
  const [token] = /\b[0-9a-f]{40}\b/.exec(created);

  const child = spawn("gitea", [...config, "web"], { env, stdio: "ignore" });
  const exited = once(child, "exit");
  const url = `http://127.0.0.1:${port}`;
  async function api(method, path, json) {
    const headers = { authorization: `token ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(json) });
    return response.status === 404 || response.status === 204 ? undefined : response.json();
  }
  await until(() => api("GET", "/version").catch(() => false));
  async function stop() {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  return { url, token, api, stop };
}
