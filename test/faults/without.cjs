// Preloaded to take away the parts of Node.js that WITHOUT names, as a future release might.
const threads = require("node:worker_threads");

const { Worker } = threads;

function changeWorkers(change) {
  threads.Worker = function ChangedWorker(source, options) {
    return new Worker(...change(source, options));
  };
}

const renameInWorkers = (name) => () =>
  changeWorkers((source, options) => {
    if (!source.includes(name)) process.abort();
    return [source.replace(name, `${name}-renamed`), options];
  });

function removeBinding(name) {
  const { binding } = process;
  process.binding = (wanted) => (wanted === name ? {} : binding(wanted));
}

const removals = {
  "process.binding": () => delete process.binding,
  "the fs binding": () => removeBinding("fs"),
  "the spawn_sync binding": () => removeBinding("spawn_sync"),
  "the process_wrap binding": () => removeBinding("process_wrap"),
  "process.moduleLoadList": () => delete process.moduleLoadList,
  "internal/test/binding": renameInWorkers("internal/test/binding"),
  signal_wrap: renameInWorkers("signal_wrap"),
  "node:inspector": renameInWorkers("node:inspector"),
  "--expose-internals": () =>
    changeWorkers((source, { execArgv, ...rest }) => [
      source,
      { ...rest, execArgv: execArgv.map((flag) => flag.replace("internals", "nothing")) },
    ]),
  threads: () =>
    changeWorkers(() => {
      throw new Error("No threads");
    }),
};

for (const name of process.env.WITHOUT?.split(",") ?? []) removals[name]();
module.exports = Object.keys(removals);
