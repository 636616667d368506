import { oneLine } from "./colors.ts";
import type { Layout } from "./table.ts";
import { widthOf } from "./width.ts";

/** A path, and what to say beside its last name. */
export type TreeEntry = string | { path: string; note?: string | undefined };

interface Branch {
  name: string;
  note?: string | undefined;
  children?: Branch[];
  folders?: Map<string, Branch>;
}

function grow(entries: Iterable<TreeEntry>): Branch[] {
  const root: Branch = { name: "" };
  for (const entry of entries) {
    const { path, note } = typeof entry === "string" ? { path: entry, note: undefined } : entry;
    let parent = root;
    for (const name of oneLine(path).split(/(?<=\/)/)) {
      let branch = parent.folders?.get(name);
      if (!branch) {
        branch = { name };
        parent.children ??= [];
        parent.children.push(branch);
        if (name.endsWith("/")) parent.folders = (parent.folders ?? new Map()).set(name, branch);
      }
      parent = branch;
    }
    parent.note = note;
  }
  return root.children ?? [];
}

/** Paths as a tree, in the order given. Folders that hold only one folder share a line. Nothing is cut. */
export function renderTree(entries: Iterable<TreeEntry>, { width, colors }: Layout): string {
  const lines: string[] = [];

  function draw(branch: Branch, lead: string, below: string): void {
    let { name, note, children = [] } = branch;
    while (!note && children.length === 1 && children[0]?.name.endsWith("/")) {
      name += children[0].name;
      ({ note, children = [] } = children[0]);
    }
    const line = colors.dim(lead) + (name.endsWith("/") ? colors.bold(name) : name);
    const aside = note ? oneLine(note) : "";
    if (!aside) lines.push(line);
    else if (width === Infinity || widthOf(line) + 2 + widthOf(aside) <= width) {
      lines.push(`${line}  ${colors.dim(aside)}`);
    } else lines.push(line, colors.dim(`${below}${children.length > 0 ? "│" : " "} ${aside}`));
    children.forEach((child, index) => {
      const last = index === children.length - 1;
      draw(child, below + (last ? "└─ " : "├─ "), below + (last ? "   " : "│  "));
    });
  }

  for (const branch of grow(entries)) draw(branch, "", "");
  return lines.join("\n");
}
