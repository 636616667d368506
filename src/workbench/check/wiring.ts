// Node.js gives a child sockets. Real pipes, files and terminals behave differently, so a shell sets those up.
import { shellLine } from "./shell.ts";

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

/** The system calls that change a file or a folder. */
const WRITES = "/^(open|creat|mkdir|mknod|rmdir|unlink|rename|link|symlink|truncate|f?chmod|[fl]?chown)(at2?)?$";
const STRACE = ["strace", "-f", "-qq", "-y", "--seccomp-bpf", "-e", "signal=none", "-e", `trace=${WRITES}`];

/** Some programs search a socket on stdin, and leave /dev/null alone. */
export const withoutStdin = (words: readonly string[]): string[] => shell('exec "$@" </dev/null')(words, "sobre");

export const WIRINGS = {
  file: {
    argv: shell('"$@" >"$0"; code=$?; cat "$0"; exit $code'),
    line: (line) => `${line} > out; cat out`,
  },
  // The pause starts at the first byte, however long the tool takes to get there.
  slowPipe: {
    argv: shell('{ "$@"; echo $? >"$0"; } | { dd bs=1 count=1 2>/dev/null; sleep 0.5; cat; }; exit "$(cat "$0")"'),
    line: (line) => `${line} | { dd bs=1 count=1 2>/dev/null; sleep 1; cat; }`,
  },
  // The reader has left before the tool starts, so no race decides the result.
  closedPipe: {
    argv: shell('mkfifo "$0" && exec 3<>"$0" 4>"$0" 3<&- && exec "$@" >&4 4>&-'),
    line: (line) => `{ sleep 1; ${line}; echo "exit $?" >&2; } | true`,
  },
  fullDisk: {
    argv: shell('exec "$@" >/dev/full'),
    line: (line) => `${line} > /dev/full`,
  },
  traced: {
    argv: (words, scratch) => [...STRACE, "-o", scratch, "--", ...words],
    line: (line) => line,
  },
  // Tools ask whether stderr is a terminal before they prompt, but only stdout can be compared.
  terminal: atTerminal(""),
  terminalStdout: atTerminal(" 2>/dev/null"),
} satisfies Record<string, Wire>;
