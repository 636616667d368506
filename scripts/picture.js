// Draws docs/review.svg from what `sobre exec` really shows at a terminal, up to its question. Run it after
// `npm run build`. It needs bubblewrap, and util-linux's `script` for the terminal.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { root } from "./projects.js";

const COMMAND = "exec -- sh tidy.sh";
const QUESTION = "[y/N]";
const FILES = {
  "tidy.sh": "rm -r drafts\nmv todo.txt done.txt\nsed -i s/Monday/Friday/ plan.md\n",
  "drafts/idea.txt": "An idea\n",
  "todo.txt": "Write the notes\n",
  "plan.md": "Ship on Monday\n",
};
const [COLUMNS, CELL, LINE, MARGIN, TITLE_BAR] = [72, 8.4, 20, 20, 24];
const INK = { 31: "#ff7b72", 32: "#7ee787", 33: "#e3b341", 36: "#56d4dd", plain: "#e6edf3", dim: "#8b949e" };

/** Runs the command in a scratch folder, and declines its plan. */
async function transcript() {
  const scratch = mkdtempSync(join(tmpdir(), "sobre-picture-"));
  const cwd = join(scratch, "notes");
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const env = {
    PATH: process.env.PATH,
    HOME: join(scratch, "home"),
    LANG: "C.UTF-8",
    TERM: "xterm",
    SOBRE: join(root, "bin/sobre.js"),
  };
  mkdirSync(env.HOME);
  const line = `stty cols ${COLUMNS}; node "$SOBRE" ${COMMAND}`;
  const terminal = spawn("script", ["-qec", line, "/dev/null"], { cwd, env });
  let output = "";
  terminal.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
    if (output.includes(QUESTION) && terminal.stdin.writable) terminal.stdin.end("n\n");
  });
  await once(terminal, "close");
  rmSync(scratch, { recursive: true });
  if (!output.includes(QUESTION)) throw new Error(`sobre exec asked nothing:\n${output}`);
  const review = output.slice(0, output.indexOf(QUESTION) + QUESTION.length).replaceAll("\r", "");
  return `\u001b[32m$\u001b[39m \u001b[1msobre ${COMMAND}\u001b[22m\n${review}\n`;
}

/** Runs of one style, each with its row and column. Long lines wrap, as a terminal wraps them. */
function layOut(text) {
  const runs = [];
  let [row, column, color, weight] = [0, 0];
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it reads colour codes, and skips the cursor's
  for (const [character, code, cursor] of text.matchAll(/\u001b\[(?:(\d+)m|\d+([GJ]))|./gsu)) {
    if (cursor) continue;
    if (code?.startsWith("3")) color = INK[code];
    else if (code) weight = { 1: "bold", 2: "dim" }[code];
    else if (character === "\n") [row, column] = [row + 1, 0];
    else {
      if (column === COLUMNS) [row, column] = [row + 1, 0];
      const style = `fill="${color ?? INK[weight] ?? INK.plain}"${weight === "bold" ? ' font-weight="bold"' : ""}`;
      const last = runs.at(-1);
      if (last?.row === row && last.style === style && last.column + last.text.length === column && character !== " ")
        last.text += character;
      else if (character !== " ") runs.push({ row, column, style, text: character });
      column++;
    }
  }
  return { runs, rows: row };
}

// Words are placed one by one, so that columns line up in any font.
function draw({ row, column, style, text }) {
  const [x, y] = [(MARGIN + column * CELL).toFixed(1), MARGIN + TITLE_BAR + row * LINE];
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x}" y="${y + 15}" textLength="${(text.length * CELL).toFixed(1)}" ${style}>${escaped}</text>`;
}

const { runs, rows } = layOut(await transcript());
const [width, height] = [Math.ceil(COLUMNS * CELL) + 2 * MARGIN, rows * LINE + 2 * MARGIN + TITLE_BAR];
const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
  "<title>sobre exec shows what a script would change, and asks before applying it</title>",
  `<rect width="${width}" height="${height}" rx="8" fill="#0d1117"/>`,
  ...[0, 1, 2].map((dot) => `<circle cx="${MARGIN + 5 + dot * 18}" cy="${MARGIN}" r="5" fill="#30363d"/>`),
  `<g font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">`,
  ...runs.map(draw),
  "</g>\n</svg>\n",
];
writeFileSync(join(root, "docs/review.svg"), svg.join("\n"));
