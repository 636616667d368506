// Each language's clients are built once for all the tools, and one program calls the real tools through them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { sourceOf } from "../../build/workbench/typegen/source.js";
import { bin, needs, root, runJson, runNode, scratch, start } from "../support/process.js";
import { oddManifest, oddValue } from "./odd-manifest.js";

const TOOLS = ["inventory", "invoice", "photo-organizer", "backup"];
const fixtures = join(root, "test/typegen/fixtures");
const fixture = (name) => readFileSync(join(fixtures, name));

const OFFLINE = {
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
  DOTNET_GENERATE_ASPNET_CERTIFICATE: "false",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  DOTNET_NOLOGO: "1",
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
};

const PROJECT = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
  <OutputType>Exe</OutputType><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
  <LangVersion>12</LangVersion><Nullable>enable</Nullable><ImplicitUsings>enable</ImplicitUsings>
  <TreatWarningsAsErrors>true</TreatWarningsAsErrors><UseAppHost>false</UseAppHost>
  <NuGetAudit>false</NuGetAudit><RunAnalyzers>false</RunAnalyzers>
</PropertyGroup></Project>`;

const LANGUAGES = {
  csharp: {
    probe: ["dotnet", "--list-sdks"],
    fileOf: (name) => `${name}.cs`,
    files: {
      "Caller.cs": fixture("Caller.cs"),
      "caller.csproj": PROJECT,
      "nuget.config": "<configuration><packageSources><clear /></packageSources></configuration>",
    },
    build: ["dotnet", "build", "--disable-build-servers", "--output", "out"],
    run: (project) => ["dotnet", join(project, "out/caller.dll")],
  },
  python: {
    probe: ["python3", "--version"],
    fileOf: (name) => `${name}.py`,
    files: { "caller.py": fixture("caller.py") },
    run: (project) => ["python3", "-W", "error", join(project, "caller.py")],
  },
  go: {
    probe: ["go", "version"],
    fileOf: (name) => `${name}/client.go`,
    files: { "caller.go": fixture("caller.go"), "go.mod": "module caller\ngo 1.23\n" },
    build: ["go", "build", "-o", "caller", "."],
    run: (project) => [join(project, "caller")],
  },
};

const EXPECTED = [
  "scan true 1 5",
  "missing DIRECTORY_NOT_FOUND false true",
  "list 2 3 true",
  "partial PARTIAL_RESULT 4 1",
  "apply true false 5 monday",
  "snapshots 2",
  "key true 7 k-7f3a9c51 data.key",
  "printed false false",
  "logo iVBORw==",
  "newer started heartbeat completed true",
  "broken false sobre.run",
];

const described = async (script) => (await runJson(script, ["--describe"])).data;
const manifests = [...(await Promise.all([...TOOLS.map(bin), join(fixtures, "keys.js")].map(described))), oddManifest];

/** A folder with something for each tool to work on. */
async function workplace(t) {
  const input = JSON.stringify(oddValue);
  // `sobre run` drops the events that it does not know, so the callers also read the tool's own lines.
  const { stdout } = await runNode(join(fixtures, "odd.js"), ["--format", "ndjson"], { input });
  const cwd = scratch(t, { "odd.json": input, "newer.ndjson": stdout, "batch/broken.xml": "<Invoice" });
  for (const path of ["inventory/fixture/documentos", "photo-organizer/fixture/inbox", "backup/fixture/repo"]) {
    cpSync(join(root, "examples", path), join(cwd, path.split("/").at(-1)), { recursive: true });
  }
  cpSync(join(root, "examples/invoice/fixture/facturas.csv"), join(cwd, "batch/facturas.csv"));
  return cwd;
}

const lacks = ([program, ...args]) =>
  needs(spawnSync(program, args, { env: { ...process.env, ...OFFLINE } }).status === 0, `needs ${program} on PATH`);

for (const [language, { probe, fileOf, files, build, run }] of Object.entries(LANGUAGES)) {
  const skip = lacks(probe) || lacks(["restic", "version"]);
  test(`clients in ${language} compile, and call the real tools`, { skip }, async (t) => {
    const clients = {};
    for (const one of manifests) clients[fileOf(one.name.replace("-", "_"))] = await sourceOf(one, language);
    const project = scratch(t, { ...files, ...clients });
    if (build) {
      const built = await start(build, { cwd: project, env: OFFLINE }).done;
      assert.equal(built.code, 0, built.stdout + built.stderr);
    }

    const cwd = await workplace(t);
    const PATH = [dirname(process.execPath), join(root, "node_modules/.bin"), process.env.PATH].join(delimiter);
    const env = { ...OFFLINE, PATH, SOBRE_STATE: scratch(t), XDG_CACHE_HOME: scratch(t), NODE_TEST_CONTEXT: undefined };
    const { code, stdout, stderr } = await start([...run(project), fixtures], { cwd, env }).done;
    assert.equal(code, 0, stdout + stderr);
    const lines = stdout.trimEnd().split("\n");
    assert.deepEqual(lines.slice(0, -1), EXPECTED, stderr);
    assert.deepEqual(JSON.parse(lines.at(-1)), oddValue);
    assert.equal(readFileSync(join(cwd, "cancelled"), "utf8"), "yes", "a caller that leaves cancels the tool");
  });

  test(`\`sobre types\` prints a client in ${language} unchanged`, async (t) => {
    const cwd = scratch(t, { "odd.json": JSON.stringify(oddManifest) });
    const { stdout, stderr } = await runNode(bin("sobre"), ["types", "odd.json", "--language", language], { cwd });
    assert.equal(stdout, await sourceOf(oddManifest, language), stderr);
  });
}
