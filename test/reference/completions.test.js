import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { renderCompletions } from "../../build/foundations/reference/completions.js";
import { scratch, until } from "../support/process.js";
import { openTerminal, programs } from "../text/terminal.js";
import { command, manifestOf, saying, shop } from "./manifests.js";

// In each shell, `shop` only records the arguments that it was given.
const RECORD = `printf '%s|' "$@" >> calls; echo >> calls`;
const SHELLS = {
  bash: { argv: ["bash", "--norc"], setUp: `source ./_shop; shop() { ${RECORD}; }` },
  zsh: { argv: ["zsh", "-f"], setUp: `autoload compinit; compinit -u -D; source ./_shop; shop() { ${RECORD}; }` },
  "zsh, from fpath": {
    argv: ["zsh", "-f"],
    setUp: `fpath+=($PWD); autoload compinit; compinit -u -D; shop() { ${RECORD}; }`,
  },
  fish: {
    argv: ["fish", "--no-config"],
    setUp: `source ./_shop; function shop; ${RECORD.replace('"$@"', "$argv")}; end`,
  },
};

async function openShell(t, { argv, setUp }, manifest) {
  const files = { _shop: renderCompletions(manifest, argv[0]), setup: setUp, "report one.csv": "", calls: "" };
  const cwd = scratch(t, files);
  const terminal = openTerminal(t, argv, { cwd, columns: 120 });
  terminal.type("source ./setup; echo RE''ADY\r");
  await terminal.shows(/READY/);
  const calls = () => readFileSync(join(cwd, "calls"), "utf8").split("\n").slice(0, -1);
  async function completed(keys) {
    const { length } = calls();
    terminal.type(`shop ${keys}\r`);
    await until(() => calls().length > length);
    return calls().at(-1).slice(0, -1);
  }
  return { cwd, terminal, completed };
}

for (const [name, shell] of Object.entries(SHELLS)) {
  const skip = programs("tmux", shell.argv[0]);

  test(`${name} completes commands, flags, values and files`, { skip }, async (t) => {
    const { terminal, completed } = await openShell(t, shell, shop);
    for (const [keys, expected] of [
      ["or\tex\t", "orders|export"],
      ["orders du\t--sort\tto\t", "orders|dump|--sort-by|total"],
      ["--format nd\tst\t--cur\t", "--format|ndjson|stock|--cursor"],
      ["orders export --sort-by=to\t", "orders|export|--sort-by=total"],
      ["orders export -s la\t", "orders|export|-s|last name"],
      ["orders export --order=la\t", "orders|export|--order=last name"],
      ["orders export -s 'la\t", "orders|export|-s|last name"],
      [
        "orders export --retries 3 --header pa\trep\trep\t",
        "orders|export|--retries|3|--header|paid|report one.csv|report one.csv",
      ],
      ["orders export --sort-by=date pa\t", "orders|export|--sort-by=date|paid"],
      ["orders export --template=rep\t", "orders|export|--template=report one.csv"],
      ["orders export --tok\trep\t--no-h\t", "orders|export|--token-file|report one.csv|--no-header"],
      ["orders purge --dr\t", "orders|purge|--dry-run"],
      ["stock --dry\t", "stock|--dry"],
      ["orders export --retries rep\t", "orders|export|--retries|rep"],
      ["orders export --intern\t", "orders|export|--intern"],
      ["orders export -- --sort\t", "orders|export|--|--sort"],
      ["backd\t", "backd"],
    ]) {
      assert.equal(await completed(keys), expected, JSON.stringify(keys));
    }
    terminal.type("clear; shop orders \t\t");
    await terminal.shows(name === "bash" ? /dump +export +purge/ : /export .*Write orders to a file/);
  });

  test(`${name} keeps a manifest's text as text`, { skip }, async (t) => {
    const text = 'x $(touch ran) `touch ran` (touch ran); it\'s "a":b \\ * [c] {d,e} ! ~ #';
    const { cwd, completed } = await openShell(t, shell, saying(text));
    assert.equal(await completed("x\t"), text);
    assert.equal(await completed("go --mo\tx\t"), `go|--mode|${text}`);
    assert.equal(existsSync(join(cwd, "ran")), false);
  });

  test(`${name} completes dotted flags, joined values, paths and a default command`, { skip }, async (t) => {
    const properties = {
      file: { type: "string", "x-path": true },
      title: { type: "string" },
      format: { enum: ["png"], "x-long": "imageFormat" },
      color: { enum: ["always", "never"], "x-implied": "always" },
      db: { type: "object", properties: { host: { type: "string" } } },
    };
    const draw = command(["draw"], { input: { type: "object", properties }, positional: ["file"], default: true });
    const { completed } = await openShell(t, shell, manifestOf([draw]));
    for (const [keys, expected] of [
      ["dr\t--image\tp\t--db.h\t", "draw|--imageFormat|png|--db.host"],
      ["draw --color=ne\t", "draw|--color=never"],
      ["draw --color rep\t", "draw|--color|report one.csv"],
      ["draw --title rep\t", "draw|--title|rep"],
      ["rep\t--tit\t", "report one.csv|--title"],
    ]) {
      assert.equal(await completed(keys), expected, JSON.stringify(keys));
    }
  });

  test(`${name} completes a tool that is one command`, { skip }, async (t) => {
    const { input, positional } = shop.commands[0];
    const { completed } = await openShell(t, shell, manifestOf([command([], { input, positional })]));
    assert.equal(await completed("op\trep\t--templ\t"), "open|report one.csv|--template");
  });
}

test("no script holds a manifest's control characters", () => {
  for (const shell of ["bash", "zsh", "fish"]) {
    const script = renderCompletions({ ...saying("a\u001b[2J\nforged"), name: "b\nforged" }, shell);
    assert.ok(!script.includes("\u001b") && !script.includes("\nforged"), shell);
  }
});
