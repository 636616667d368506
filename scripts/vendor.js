// Run by `npm pack` in an example tool: puts a copy of Sobre in the tool's package, or with --remove takes it away.
// The name sobre on npm is an unrelated package, so a packed tool must not depend on that name.
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { manifest, root } from "./projects.js";

// Node.js looks here first for what dist/ imports, and npm packs it as ordinary files.
const modules = join(process.cwd(), "dist/node_modules");
rmSync(modules, { recursive: true, force: true });

if (!process.argv.includes("--remove")) {
  const copy = join(modules, "sobre");
  const { name, version, type, license, exports } = manifest;
  cpSync(join(root, "dist"), join(copy, "dist"), {
    recursive: true,
    filter: (path) => path !== join(root, "dist/types"),
  });
  cpSync(join(root, "LICENSE"), join(copy, "LICENSE"));
  writeFileSync(join(copy, "package.json"), JSON.stringify({ name, version, type, license, exports }, null, 2));
}
