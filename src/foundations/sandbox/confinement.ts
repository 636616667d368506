import type { Environment } from "../disk/user-folders.ts";

export interface Confinement {
  /** The default is this process's working folder. */
  cwd?: string | undefined;
  /** The caller's environment. It says where home is, and only a few harmless variables of it are passed on. */
  hostEnv?: Environment | undefined;
  /** Variables to add. */
  env?: Environment | undefined;
  network?: boolean | undefined;
  /** Folders in which writes are real, and last. */
  writable?: readonly string[] | undefined;
  /** Files and folders to hide, besides the usual credential stores and Sobre's state. */
  hidden?: readonly string[] | undefined;
  /** Real paths of folders that look empty, but for a staged root or a writable folder inside them. */
  emptied?: readonly string[] | undefined;
  /** Shows only the system's programs, a staged root and the writable folders, and none of the rest of the machine. */
  isolated?: boolean | undefined;
  /** Credential stores that the command needs, and that are therefore not hidden. */
  shown?: readonly string[] | undefined;
  /** Lets the command use Unix sockets, and so reach the services that listen on them. */
  sockets?: boolean | undefined;
  /** Written to stdin, which is otherwise empty. */
  input?: string | Uint8Array | undefined;
  /** Ends the command and all that it started. The run then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** A returned promise holds back the next chunk. A throw ends the command, and the run rejects with it. */
  onOutput?(chunk: Buffer, channel: "stdout" | "stderr"): unknown;
}

/** What staging adds to a sandbox. */
export interface Additions {
  /** The staged folder, which `mounts` covers. */
  root?: string;
  /** They go over the read-only machine. */
  mounts?: readonly string[];
  /** A program that bubblewrap runs under. */
  tracer?: readonly string[];
  /** A folder that receives the writes to temporary folders and caches. Without it they are held in memory. */
  discardInto?: string;
}
