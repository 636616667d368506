// Node.js gives a child sockets. Real pipes, files and terminals behave differently, so a shell sets those up.
import { shellLine } from "./command-line.ts";

export type Wiring = keyof typeof WIRINGS;

interface Wire {
  /** `scratch` is a path, outside the workspace, that the wiring may create. */
  argv(words: readonly string[], scratch: string): string[];
  /** The same for a person to type. */
  line(line: string): string;
}

const shell =
  (script: string): Wire["argv"] =>
  (words, scratch) => ["/bin/sh", "-c", script, scratch, ...words];

const atTerminal = (redirection: string): Wire => ({
  argv: (words) => ["script", "-qec", `stty -opost cols 40; exec ${shellLine(words)}${redirection}`, "/dev/null"],
  line: (line) => `script -qec ${shellLine([line + redirection])} /dev/null`,
});

export const WIRINGS = {
  file: {
    argv: shell('"$@" >"$0"; code=$?; cat "$0"; exit $code'),
    line: (line) => `${line} > out`,
  },
  // The pause starts at the first byte, however long the tool takes to get there.
  slowPipe: {
    argv: shell('{ "$@"; echo $? >"$0"; } | { dd bs=1 count=1 2>/dev/null; sleep 0.5; cat; }; exit "$(cat "$0")"'),
    line: (line) => `${line} | { sleep 1; cat; }`,
  },
  // The reader has left before the tool starts, so no race decides the result.
  closedPipe: {
    argv: shell('mkfifo "$0" && exec 3<>"$0" 4>"$0" 3<&- && exec "$@" >&4 4>&-'),
    line: (line) => `${line} | true`,
  },
  // Tools ask whether stderr is a terminal before they prompt, but only stdout can be compared.
  terminal: atTerminal(""),
  terminalStdout: atTerminal(" 2>/dev/null"),
} satisfies Record<string, Wire>;
