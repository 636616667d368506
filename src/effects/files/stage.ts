// A file is made complete under a hidden name beside its destination, and only then given its own.
import fs, { type Stats } from "node:fs";
import { dirname } from "node:path";
import { copyAttributes } from "../../foundations/disk/attributes.ts";
import { appendWithHoles, hasHoles } from "../../foundations/disk/holes.ts";
import { encodePath } from "../../foundations/disk/paths.ts";
import type { StepContext } from "../mutations/declaration.ts";
import { about, codeOf, explain, type FileErrorCode } from "./errors.ts";
import { makeFoldersAbove, removeFoldersAbove } from "./folders.ts";
import { entryAt, sameContent } from "./inspect.ts";
import type { Attributes } from "./steps.ts";

export type FileContext = StepContext<FileErrorCode>;

const UNSUPPORTED = ["EPERM", "ENOTSUP", "ENOSYS", "EINVAL"];
const NO_HARD_LINKS = [...UNSUPPORTED, "EMLINK", "EISDIR", "EACCES"];

export const stageFor = (path: string, ctx: FileContext): string => `${dirname(path)}/.sobre-${ctx.key}.tmp`;

/** An empty file beside this step's stage is the claim that `publish` made. */
export const isClaim = (path: string, ctx: FileContext): boolean =>
  entryAt(stageFor(path, ctx)) !== undefined && entryAt(path)?.size === 0;

/** Removes the claim before the stage, because only the stage shows that the claim is this step's. */
export function clearStage(path: string, ctx: FileContext, { claim = false } = {}): void {
  if (claim && isClaim(path, ctx)) fs.unlinkSync(encodePath(path));
  if (entryAt(stageFor(path, ctx))) fs.unlinkSync(encodePath(stageFor(path, ctx)));
}

export function prepare(path: string, ctx: FileContext): void {
  if (ctx.attempted) clearStage(path, ctx, { claim: true });
  makeFoldersAbove(path);
}

/** Runs `create`. If that fails, its stage and its folders go, so that the step has had no effect. */
export async function creating(
  path: string,
  newFolders: number,
  ctx: FileContext,
  create: () => Promise<void>,
): Promise<void> {
  try {
    await create();
  } catch (error) {
    // After anything unforeseen, a simulated crash included, the files are left for `check` to judge.
    if (!codeOf(error)) throw error;
    clearStage(path, ctx);
    removeFoldersAbove(path, newFolders, ctx.boundary);
    throw explain(error, path, ctx);
  }
}

// The time is given as text, because Node.js reads a negative number as "now".
// Adding a fraction keeps a microsecond from being rounded down.
export const secondsOf = (ms: number): string => String(ms / 1000 + (ms % 1000 === 0 ? 0 : 3e-7));

function setTimes(path: string, { mtimeMs, atimeMs }: Attributes): void {
  if (mtimeMs !== undefined) fs.utimesSync(encodePath(path), secondsOf(atimeMs ?? mtimeMs), secondsOf(mtimeMs));
}

export function unlessUnsupported(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!UNSUPPORTED.includes(codeOf(error))) throw error;
  }
}

async function writeWithHoles(descriptor: number, content: AsyncIterable<Buffer>, signal: AbortSignal): Promise<void> {
  let length = 0;
  for await (const chunk of content) {
    signal.throwIfAborted();
    length = appendWithHoles(descriptor, chunk, length);
  }
}

/**
 * Leaves `content` durably in the stage of `path`, with the extended attributes of the file `like`. FAT has no modes,
 * and only root can keep another's ownership.
 */
export async function stage(
  path: string,
  content: Buffer | AsyncIterable<Buffer>,
  attributes: Attributes & Partial<Pick<Stats, "uid" | "gid">> & { like?: string | undefined; sparse?: boolean },
  ctx: FileContext,
): Promise<void> {
  const { mode, uid, gid, like, sparse } = attributes;
  const file = await fs.promises.open(encodePath(stageFor(path, ctx)), "wx", mode === undefined ? 0o666 : 0o600);
  try {
    ctx.boundary("stage opened");
    if (Buffer.isBuffer(content) || !sparse) await fs.promises.writeFile(file, content, { signal: ctx.signal });
    else await writeWithHoles(file.fd, content, ctx.signal);
    if (uid !== undefined && gid !== undefined) unlessUnsupported(() => fs.fchownSync(file.fd, uid, gid));
    if (like !== undefined) copyAttributes(like, stageFor(path, ctx));
    if (mode !== undefined) unlessUnsupported(() => fs.fchmodSync(file.fd, mode & 0o7777));
    setTimes(stageFor(path, ctx), attributes);
    await file.sync();
  } finally {
    await file.close();
  }
  ctx.boundary("staged");
}

async function* streamOf(path: string): AsyncIterable<Buffer> {
  yield* fs.createReadStream(encodePath(path), { highWaterMark: 1024 * 1024 });
}

export async function stageCopy(from: string, to: string, attributes: Attributes, ctx: FileContext): Promise<void> {
  const sparse = hasHoles(fs.statSync(encodePath(from)));
  await stage(to, streamOf(from), { ...attributes, like: from, sparse }, ctx);
  if (!(await sameContent(from, stageFor(to, ctx), ctx.signal))) {
    throw ctx.error("FILE_CHANGED", "The copy of {path} differs from it.", about(from));
  }
  // Comparing the files has changed the copy's access time.
  setTimes(stageFor(to, ctx), attributes);
}

/**
 * Gives `source` the name `path`, or throws EEXIST: the kernel decides, so there is no race. `link` does it in one
 * call and leaves the old name too. Without hard links the name is claimed with an empty file and then renamed over.
 */
export function publish(source: string, path: string, ctx: FileContext): { renamed: boolean } {
  let renamed = false;
  try {
    fs.linkSync(encodePath(source), encodePath(path));
  } catch (error) {
    if (!NO_HARD_LINKS.includes(codeOf(error))) throw error;
    if (source !== stageFor(path, ctx)) fs.closeSync(fs.openSync(encodePath(stageFor(path, ctx)), "wx"));
    fs.closeSync(fs.openSync(encodePath(path), "wx"));
    ctx.boundary("claimed");
    try {
      fs.renameSync(encodePath(source), encodePath(path));
      renamed = true;
    } catch (refusal) {
      fs.unlinkSync(encodePath(path));
      throw refusal;
    }
  }
  ctx.boundary("published");
  return { renamed };
}
