import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";

/** The folder of the nearest package.json that names a package. Others only set a folder's module type. */
function packageOf(path: string): { folder: string; name: string } | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  const file = join(folder, "package.json");
  const name = existsSync(file) && JSON.parse(new TextDecoder().decode(readFileSync(file))).name;
  return name ? { folder, name } : packageOf(folder);
}

function noticeOf([folder, name]: [string, string]): string[] {
  const licences = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(?:licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => entry.name);
  // Sobre's own files include libraries too.
  const texts = [...licences.sort(), "dist/THIRD-PARTY-NOTICES.txt"]
    .map((file) => join(folder, file))
    .filter(existsSync)
    .map((file) => readFileSync(file, "utf8").trim());
  return texts.length > 0 ? [`Includes ${name}:\n\n${texts.join("\n\n")}`] : [];
}

/** The licences of the packages that these modules come from. Most ask to travel with every copy of their code. */
export function noticesFor(modules: readonly string[]): string {
  const packages = modules.filter((id) => isAbsolute(id)).flatMap((id) => packageOf(id) ?? []);
  return [...new Map(packages.map(({ folder, name }) => [folder, name]))].flatMap(noticeOf).sort().join("\n\n");
}
