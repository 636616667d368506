export interface Renaming {
  from: string;
  to: string;
}

/**
 * Sorts renamings into chains, in which each takes the name that the next one leaves. The last of a chain takes a free
 * name, or the name that the first one leaves. No two may have the same source or the same destination.
 */
export function chainsOf<One extends Renaming>(renamings: readonly One[]): One[][] {
  const bySource = new Map(renamings.map((renaming) => [renaming.from, renaming]));
  const destinations = new Set(renamings.map(({ to }) => to));
  // Once the chains that have a start are taken out, only cycles are left, and those start anywhere.
  const starts = [...renamings.filter(({ from }) => !destinations.has(from)), ...renamings];
  const chains: One[][] = [];
  for (const start of starts) {
    const chain: One[] = [];
    for (let next = bySource.get(start.from); next; next = bySource.get(next.to)) {
      chain.push(next);
      bySource.delete(next.from);
    }
    if (chain.length > 0) chains.push(chain);
  }
  return chains;
}
