/** The words after `process.execPath` that start this program again, before any arguments of its own. */
export function ownScript(): string[] {
  const { Deno } = globalThis as { Deno?: { build: { standalone?: boolean } } };
  const isOneFile = Deno?.build.standalone || process.argv[1]?.startsWith("/$bunfs/");
  // A tool may need its loader, as in `node --import tsx tool.ts`.
  return isOneFile ? [] : [...process.execArgv, ...process.argv.slice(1, 2)];
}
