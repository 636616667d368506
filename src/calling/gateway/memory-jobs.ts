import type { Job, JobStore, Stored } from "./job.ts";

/** The jobs of a server that has no queue, and so nothing for another process to see. */
export function memoryJobs(): JobStore {
  const rows = new Map<string, { job: Stored; writtenAt: number }>();
  const all = (): Job[] => [...rows.values()].map(({ job }) => job as Job);
  const isCurrent = ({ id, revision }: Stored): boolean => rows.get(id)?.job.revision === revision;
  let revisions = 0;
  return {
    get: async <Row>(id: string) => rows.get(id)?.job as Row | undefined,
    list: async (state) => all().filter((job) => job.state === state),
    count: async (state, caller) => all().filter((job) => job.state === state && job.caller === caller).length,
    async put(given) {
      if (!isCurrent(given)) return undefined;
      const job = { ...given, revision: ++revisions };
      rows.set(job.id, { job, writtenAt: Date.now() });
      return job;
    },
    async remove(job) {
      if (isCurrent(job)) rows.delete(job.id);
    },
    async expire(before) {
      for (const [id, { job, writtenAt }] of rows) if (writtenAt < before && job.state !== "running") rows.delete(id);
    },
    holder: async () => "memory",
    isAlive: async () => false,
    async close() {},
  };
}
