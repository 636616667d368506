import { existsSync, readFileSync } from "node:fs";
import { join, normalize, parse } from "node:path";
import { failure } from "../../foundations/contract/failure.ts";

interface PackageJson {
  name?: string;
  source?: string;
  engines?: { node?: string };
  bin?: string | Record<string, string>;
}

function readPackage(): PackageJson {
  if (!existsSync("package.json")) return {};
  try {
    return { ...JSON.parse(new TextDecoder().decode(readFileSync("package.json"))) };
  } catch (cause) {
    throw failure("INVALID_ARGUMENTS", "package.json cannot be read as JSON.", { cause });
  }
}

/** Fills in what the command line left out from the package.json of the working folder. */
export function entryAndOut(given: { entry?: string | undefined; out?: string | undefined }): {
  entry: string;
  out: string;
} {
  if (given.entry && given.out) return { entry: given.entry, out: given.out };
  const { name = "", source, bin = {} } = readPackage();
  const bins = typeof bin === "string" ? [[parse(name).base, bin]] : Object.entries(bin ?? {});
  const [command, script] = (bins.length === 1 && bins[0]) || [];
  const entry = given.entry ?? source ?? script;
  if (typeof entry !== "string") {
    throw failure("INVALID_ARGUMENTS", "There is nothing to build.", {
      hint: 'Name the file that calls main(), or give package.json a "source" or one "bin".',
    });
  }
  const isEntry = (path: unknown): boolean => typeof path === "string" && normalize(path) === normalize(entry);
  if (isEntry(source) && script && !isEntry(script)) return { entry, out: given.out ?? script };
  return { entry, out: given.out ?? join("dist", `${(isEntry(script) && command) || parse(entry).name}.cjs`) };
}

/**
 * Whether every Node.js that the tool is meant for has SQLite, as it does from 22.16 on (but not in 23). Those are the
 * ones that the `engines` of package.json names, or else the one that is running.
 */
export function targetHasSqlite(): boolean {
  const range = readPackage().engines?.node ?? process.versions.node;
  const versions = [...String(range).matchAll(/(?<![\d.<]|<[= ])(\d+)(?:\.(\d+))?/g)];
  const hasIt = ([, major, minor = "0"]: RegExpExecArray): boolean =>
    Number(major) >= 24 || (major === "22" && Number(minor) >= 16);
  return versions.length > 0 && versions.every(hasIt);
}
