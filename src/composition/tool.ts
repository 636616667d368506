import type { Extensions } from "../authoring/declaration/model.ts";
import { createTool, type ToolDeclaration, type TypedTool } from "../authoring/tool/tool.ts";
import type { HasStore } from "../effects/stores/supplied.ts";

const EXTENSIONS: Extensions = {
  operations: () => import("../effects/commands/operations-commands.ts"),
  guide: async (manifest) => (await import("../calling/agents/guide.ts")).renderGuide(manifest),
  serveMcp: async (served, args, stdio) =>
    (await import("../calling/agents/mcp-entry.ts")).serveTool(served, args, stdio),
};

/** Joins commands into a tool. */
export function tool<Tree>(declaration: ToolDeclaration<Tree> & HasStore): TypedTool<Tree> {
  return createTool(declaration, EXTENSIONS) as TypedTool<Tree>;
}
