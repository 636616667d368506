import type { FailureOptions } from "../../foundations/contract/failure.ts";
import { encodePath } from "../../foundations/disk/paths.ts";

export const FILE_ERRORS = {
  FILE_NOT_FOUND: { exit: 3, retryable: false, summary: "There is no such regular file" },
  FILE_EXISTS: { exit: 3, retryable: false, summary: "The destination is taken" },
  FILE_CHANGED: { exit: 3, retryable: false, summary: "A file is not as the plan saw it" },
  INVALID_PATH: { exit: 3, retryable: false, summary: "A name is too long, or a file is where a folder is needed" },
  PERMISSION_DENIED: { exit: 3, retryable: false, summary: "A file or folder may not be used" },
  DISK_FULL: { exit: 3, retryable: true, summary: "The destination has too little space" },
  FILE_ERROR: { exit: 4, retryable: true, summary: "The filesystem failed" },
} as const;

export type FileErrorCode = keyof typeof FILE_ERRORS;

export interface ErrorContext {
  error(code: FileErrorCode, message: string, options?: FailureOptions): Error;
}

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException | undefined)?.code ?? "";

export const about = (path: string): { values: { path: string } } => ({
  values: { path: encodePath(path).toString() },
});

export const noSpaceFor = (path: string, ctx: ErrorContext, cause?: unknown): Error =>
  ctx.error("DISK_FULL", "There is no space for {path}.", {
    ...about(path),
    hint: 'Free some space on that disk and try again. "operations prune" frees what is kept for undo.',
    cause,
  });

/** Turns an error of the system into a declared one that names `path`. Any other error comes back as it is. */
export function explain(error: unknown, path: string, ctx: ErrorContext): unknown {
  if (!(error as NodeJS.ErrnoException | undefined)?.syscall) return error;
  const options = { values: { ...about(path).values, reason: codeOf(error) }, cause: error };
  switch (codeOf(error)) {
    case "ENOENT":
      return ctx.error("FILE_NOT_FOUND", "There is no file {path}.", options);
    case "EEXIST":
      return ctx.error("FILE_EXISTS", "{path} already exists.", options);
    case "EACCES":
    case "EPERM":
    case "EROFS":
      return ctx.error("PERMISSION_DENIED", "Permission is denied for {path} ({reason}).", options);
    case "ENOSPC":
    case "EDQUOT":
      return noSpaceFor(path, ctx, error);
    case "ENOTDIR":
    case "ELOOP":
    case "ENAMETOOLONG":
    case "EILSEQ":
    case "EINVAL":
      return ctx.error("INVALID_PATH", "{path} cannot be used as a path ({reason}).", options);
    default:
      return ctx.error("FILE_ERROR", "The filesystem failed at {path} ({reason}).", options);
  }
}
