// A tool whose plan is its input: each step names a method of `filePlan` and its arguments.
import { mutation, tool } from "sobre";
import { filePlan, fileSteps } from "sobre/files";
import * as v from "valibot";

/** `meddle(boundary)` runs at each boundary inside a step, as another program might. */
export const shelf = (meddle = () => {}) =>
  tool({
    name: "shelf",
    version: "1.0.0",
    commands: {
      change: mutation({
        ...fileSteps,
        summary: "Change files",
        input: v.object({ steps: v.string() }),
        positional: ["steps"],
        output: v.object({ done: v.number() }),
        async plan({ steps }, ctx) {
          const files = filePlan(ctx);
          const planned = [];
          for (const [method, ...args] of JSON.parse(steps)) planned.push(...[await files[method](...args)].flat());
          await meddle("planned");
          return planned;
        },
        apply: (step, ctx) =>
          fileSteps.apply(
            step,
            Object.create(ctx, {
              boundary: {
                value(name) {
                  meddle(name);
                  ctx.boundary(name);
                },
              },
            }),
          ),
        result: ({ done }) => ({ done: done.length }),
      }),
    },
  });
