import { conjuncts, type Formula, type Logic, type Primitive } from "./formula.ts";

export function exactlyOne(logic: Logic, branches: Formula[]): Formula {
  const some = logic.or(branches);
  if (areTagged(logic, branches)) return some;
  const inOrder = branches.toSorted((a, b) => a.id - b.id);
  return logic.without(some, atLeastTwo(logic, inOrder));
}

/** Whether the branches are objects that one required field keeps apart, as those of most large unions are. */
function areTagged(logic: Logic, branches: Formula[]): boolean {
  const tags = branches.map((branch) => {
    const parts = new Set(conjuncts(branch));
    const values = new Map<string, Primitive[]>();
    for (const part of parts.has(logic.type("object")) ? parts : []) {
      if (part.kind !== "property" || !parts.has(logic.has(part.name))) continue;
      const listed = conjuncts(part.value).find((claim) => claim.kind === "among");
      if (listed) values.set(part.name, [...listed.values]);
    }
    return values;
  });
  return [...(tags[0]?.keys() ?? [])].some((name) => {
    const values = tags.flatMap((tag) => tag.get(name) ?? []);
    return tags.every((tag) => tag.has(name)) && new Set(values).size === values.length;
  });
}

/** Halving keeps the formula near the size of the list, where naming every pair would square it. */
function atLeastTwo(logic: Logic, formulas: Formula[]): Formula {
  if (formulas.length < 2) return logic.nothing;
  const halves = [formulas.slice(0, formulas.length >> 1), formulas.slice(formulas.length >> 1)];
  const oneInEach = logic.and(halves.map((half) => logic.or(half)));
  return logic.or([oneInEach, ...halves.map((half) => atLeastTwo(logic, half))]);
}
