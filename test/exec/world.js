// A root, a home and a state of a test's own, for root and for an ordinary user.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { removeTree } from "sobre/sandbox";
import { bin, needs, start } from "../support/process.js";

export const needsSandbox = needs(
  spawnSync("bwrap", ["--unshare-pid", "--ro-bind", "/", "/", "true"]).status === 0,
  "needs bubblewrap, and leave to make namespaces",
);

const NOBODY = 65534;
const asNobody = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];

/** Whoever runs the tests and, if that is root, an ordinary user too. */
export const users = [
  { name: process.getuid?.() === 0 ? "root" : "this user", prefix: [], skip: needsSandbox },
  ...(process.getuid?.() === 0
    ? [{ name: "an ordinary user", prefix: asNobody, skip: needsSandbox || cannotBeNobody() }]
    : []),
];

/** Node.js may be installed where only root can reach it. */
function nodeFor(prefix) {
  const works = (node) =>
    spawnSync(prefix[0], [...prefix.slice(1), "sh", "-c", '"$0" --version && test -r "$1"', node, bin("sobre")])
      .status === 0;
  return prefix.length === 0 ? process.execPath : [process.execPath, "/usr/bin/node"].find(works);
}

function cannotBeNobody() {
  return nodeFor(asNobody) ? false : "needs a checkout and a Node.js that every user can read";
}

/** `setUp` is a shell script that fills the root. `parent` is where the root goes, if not beside the home. */
export function world(t, setUp = "", { user = users[0], parent } = {}) {
  const folders = [tmpdir(), parent ?? tmpdir()].map((under) => realpathSync(mkdtempSync(join(under, "sobre-"))));
  t.after(() => folders.forEach(removeTree));
  const [home, root] = [join(folders[0], "home"), join(folders[1], "root")];
  for (const folder of [home, root]) mkdirSync(folder);
  if (user.prefix.length > 0) spawnSync("chown", ["-R", `${NOBODY}:${NOBODY}`, ...folders]);
  user.node ??= nodeFor(user.prefix);
  const unset = Object.keys(process.env).filter((name) => /^(?:XDG_|npm_|SOBRE_STATE|GIT_)/.test(name));
  const env = {
    ...Object.fromEntries(unset.map((name) => [name, undefined])),
    HOME: home,
    PATH: [dirname(user.node), "/usr/bin", "/bin"].join(delimiter),
  };
  const launch = (argv, options = {}) =>
    start([...user.prefix, ...argv], { cwd: root, ...options, env: { ...env, ...options.env } });
  const launchSobre = (args, options) => launch([user.node, bin("sobre"), ...args], options);

  function shell(script) {
    const [program, ...args] = [...user.prefix, "sh", "-ec", script];
    return spawnSync(program, args, {
      cwd: root,
      env: { ...process.env, LC_ALL: "C.UTF-8", ...env },
      encoding: "utf8",
    });
  }

  async function sobre(args, options) {
    const { code, signal, stdout } = await launchSobre(["--json", ...args], options).done;
    return { code, signal, ...(stdout && JSON.parse(stdout)) };
  }

  const made = shell(setUp);
  if (made.status !== 0) throw new Error(made.stderr);
  return {
    ...{ root, home, env, shell, sobre, launchSobre },
    exec: (script, flags = ["--yes"], options) => sobre(["exec", ...flags, "--", "sh", "-ec", script], options),
    undo: ({ meta }) => sobre(["operations", "undo", meta.operationId]),
    tree: (options) => describeTree(root, options),
  };
}

/** Later than every time that a test sets, and earlier than every time that the clock gives. */
const RECENT = Date.parse("2020-01-01");

/** Every name, type, mode, owner, byte, link and hard link. Without `exact`, the clock's times count as equal. */
export function describeTree(root, { exact = false } = {}) {
  const found = {};
  const firstNames = new Map();
  function visit(path, name) {
    const entry = lstatSync(path);
    const time = exact || entry.mtimeMs < RECENT ? Math.round(entry.mtimeMs) : "recent";
    const parts = [entry.mode.toString(8), entry.uid, entry.gid, time];
    if (entry.isSymbolicLink()) parts.push(readlinkSync(path, "latin1"));
    if (entry.isFile()) parts.push(createHash("sha256").update(readFileSync(path)).digest("hex").slice(0, 12));
    if (firstNames.has(entry.ino)) parts.push(`same file as ${firstNames.get(entry.ino)}`);
    else firstNames.set(entry.ino, name);
    found[name] = parts.join(" ");
    if (!entry.isDirectory()) return;
    for (const child of readdirSync(path, "buffer").sort(Buffer.compare)) {
      visit(Buffer.concat([path, Buffer.from("/"), child]), `${name}/${child.toString("latin1")}`);
    }
  }
  visit(Buffer.from(root), ".");
  return found;
}

/** The same numbers below `limit` for the same seed. */
export function seeded(seed) {
  let drawn = 0;
  return (limit) => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() % limit;
}

export const SMALL_TREE = `mkdir -p a/a b/c c/b; for f in x y a/x a/y a/a/x b/x b/c/y c/b/x; do echo $f > $f; done; ln -s a/x z`;
export const AGE = `find . -depth -exec touch -h -d 2001-02-03 {} +`;

/** A script of file operations on SMALL_TREE. Many of them fail, as they must in the sandbox too. */
export function randomScript(draw, length = 12) {
  const pick = (choices) => choices[draw(choices.length)];
  const folder = () => pick(["a", "b", "c", "d", "a/a", "b/c", "c/b"]);
  const file = () => `${pick(["", "", `${folder()}/`])}${pick(["x", "y", "z", "w"])}`;
  const any = () => pick([file, folder])();
  const operations = [
    () => `echo ${draw(100)} > ${file()}`,
    () => `echo ${draw(100)} >> ${file()}`,
    () => `truncate -s ${draw(9)} ${file()}`,
    () => `rm -r ${any()}`,
    () => `mkdir -p ${folder()}`,
    () => `mv -T ${any()} ${any()}`,
    () => `mv -T ${file()} ${file()}`,
    () => `cp -aT ${file()} ${any()}`,
    () => `ln -T ${file()} ${file()}`,
    () => `ln -sT ${any()} ${file()}`,
    () => `chmod ${pick(["700", "755", "555", "750"])} ${any()}`,
    () => `touch -h -d 199${draw(10)}-01-01 ${any()}`,
    (path = folder()) => `rm -r ${path} && mkdir ${path}`,
    (one = any(), other = any()) => `mv -T ${one} t && mv -T ${other} ${one} && mv -T t ${other}`,
  ];
  return Array.from({ length }, () => `${pick(operations)()} || echo failed`).join("\n");
}
