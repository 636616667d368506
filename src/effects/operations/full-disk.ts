import { Failure } from "../../foundations/contract/failure.ts";
import { isFullDisk } from "../../foundations/disk/full.ts";

/** Space can be freed, so a failure that a full disk caused is retryable, whatever the author declared. */
export function retryableIfFull(failure: Failure): Failure {
  if (failure.retryable || !isFullDisk(failure)) return failure;
  return new Failure(failure.code, { exit: failure.exit, retryable: true }, failure.template, failure.options);
}
