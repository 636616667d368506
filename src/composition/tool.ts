import type { Extensions } from "../authoring/declaration/model.ts";
import { createTool, type Tool, type ToolDeclaration } from "../authoring/tool/tool.ts";

const EXTENSIONS: Extensions = {
  operations: () => import("../effects/commands/operations-commands.ts"),
  guide: async (manifest) => (await import("../calling/agents/guide.ts")).renderGuide(manifest),
  serveMcp: async (served, args, stdio) =>
    (await import("../calling/agents/mcp-entry.ts")).serveTool(served, args, stdio),
};

/** Joins commands into a tool. */
export const tool = (declaration: ToolDeclaration): Tool => createTool(declaration, EXTENSIONS);
