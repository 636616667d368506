import type { Group } from "../../authoring/declaration/model.ts";
import { group } from "../../authoring/declaration/tree.ts";
import { resumeOperation, settleOperation, undoOperation } from "./continue.ts";
import { listOperations, showOperation } from "./inspect.ts";
import { pruneOperations } from "./prune.ts";

const operations: Group = group({
  summary: "Inspect, resume, undo and forget what this tool has done",
  commands: {
    list: listOperations,
    show: showOperation,
    resume: resumeOperation,
    undo: undoOperation,
    settle: settleOperation,
    prune: pruneOperations,
  },
});

export default operations;
