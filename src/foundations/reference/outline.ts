import type { CommandManifest, Manifest } from "../contract/manifest.ts";

/** The tool, a group or a command, with what is under it. */
export interface Topic {
  path: string[];
  summary: string | undefined;
  command: CommandManifest | undefined;
  children: Map<string, Topic>;
}

/** The tree of a tool's commands. Hidden ones are left out, except at `revealed`. */
export function outline(manifest: Manifest, revealed?: readonly string[]): Topic {
  const root: Topic = { path: [], summary: manifest.summary, command: undefined, children: new Map() };
  const isRevealed = ({ path }: CommandManifest): boolean => JSON.stringify(path) === JSON.stringify(revealed);
  for (const command of manifest.commands) {
    if (command.hidden && command.path.length > 0 && !isRevealed(command)) continue;
    let topic = root;
    for (const word of command.path) {
      const child = topic.children.get(word) ?? {
        path: [...topic.path, word],
        summary: undefined,
        command: undefined,
        children: new Map(),
      };
      topic.children.set(word, child);
      topic = child;
    }
    topic.command = command;
    topic.summary = command.summary;
  }
  for (const { path, summary } of manifest.groups ?? []) {
    const topic = topicAt(root, path);
    if (topic) topic.summary ??= summary;
  }
  return root;
}

export function topicAt(root: Topic, path: readonly string[]): Topic | undefined {
  return path.reduce<Topic | undefined>((topic, word) => topic?.children.get(word), root);
}

/** A topic and all that is under it, parents first. */
export function allTopics(topic: Topic): Topic[] {
  return [topic, ...[...topic.children.values()].flatMap(allTopics)];
}

/** The command that runs when none below a topic is named. */
export const defaultOf = ({ children }: Topic): CommandManifest | undefined =>
  [...children.values()].find(({ command }) => command?.default)?.command;
