import { type Group, group } from "../../authoring/tool/tree.ts";
import { resumeOperation, settleOperation, undoOperation } from "./commands/continue.ts";
import { listOperations, showOperation } from "./commands/inspect.ts";
import { pruneOperations } from "./commands/prune.ts";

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
