import { Failure } from "../../foundations/contract/failure.ts";
import { isFullDisk } from "../../foundations/disk/full.ts";

/** Space can be freed, so a full disk is never a key's last answer, whatever code the author gave it. */
export function retryableIfFull(failure: Failure): Failure {
  if (failure.retryable || !isFullDisk(failure)) return failure;
  return new Failure(failure.code, { exit: failure.exit, retryable: true }, failure.template, failure.options);
}
