import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** The folders of the example tools that have TypeScript to compile. */
export const examples = readdirSync(join(root, "examples"))
  .map((name) => join(root, "examples", name))
  .filter((folder) => existsSync(join(folder, "tsconfig.json")));

/** Runs Node.js and ends this script if it fails. It prints to stderr: `npm pack --json` and `npx` own stdout. */
export function node(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

export const tsc = (...args) => node(join(root, "node_modules/typescript/bin/tsc"), ...args);
