// The steps of `publish`. Gitea ignores Idempotency-Key, so what a step makes carries its key, for `check` to find.

import type { StepHandlers, StepState } from "sobre";
import { type HttpErrorCode, http, type RequestOptions, type Server } from "sobre/http";
import { checksumOfAsset, checksumOfFile } from "./checksums.ts";
import { type Names, RELEASE, REPO, type Release, TAG } from "./gitea.ts";
import { releaseHasMore, repositoryHasMore } from "./later-work.ts";

export type Step =
  | { kind: "repository"; params: Names }
  | { kind: "release"; params: Names; newTag: boolean }
  | { kind: "asset"; params: Names; file: string; sha256: string; releaseId?: number }
  | { kind: "removal"; params: Names; path: string; of?: "repository" | "release"; id?: number };

/** A step's outcome: the id of what it made. */
export type Made = { id: number };

export const steps: StepHandlers<Step, Made | undefined, HttpErrorCode, { server: Server }> = {
  async apply(step, ctx) {
    const { params } = step;
    const make = async (path: string, options: RequestOptions): Promise<Made> => {
      const { id } = await http(ctx).post<Made>(path, { params, ...options });
      return { id };
    };
    switch (step.kind) {
      case "repository": {
        const description = `Published with key ${ctx.key}`;
        return make("/user/repos", { json: { name: params.repo, description, private: true, auto_init: true } });
      }
      case "release":
        return make(`${REPO}/releases`, {
          json: { tag_name: params.tag, name: params.tag, body: `<!-- ${ctx.key} -->` },
        });
      case "asset": {
        const releaseId = step.releaseId ?? ctx.outcomes.at(-1).id;
        const attachment = { file: step.file, name: params.name };
        return make(`${REPO}/releases/${releaseId}/assets`, { multipart: { attachment } });
      }
      case "removal":
        await http(ctx).delete(step.path, { params });
        return undefined;
    }
  },

  async check(step, ctx) {
    const api = http(ctx);
    const { params } = step;
    const judge = ({ id }: Made, isOurs: boolean): StepState<Made> =>
      isOurs ? { state: "done", outcome: { id } } : "conflict";
    switch (step.kind) {
      case "repository": {
        const found = await api.find<Made & { description: string }>(REPO, { params });
        return found ? judge(found, found.description.includes(ctx.key)) : "pending";
      }
      case "release": {
        const found = await api.find<Release>(RELEASE, { params });
        return found ? judge(found, found.body.includes(ctx.key)) : "pending";
      }
      case "asset": {
        const release = await api.find<Release>(RELEASE, { params });
        const found = release?.assets.find(({ name }) => name === params.name);
        if (found) return judge(found, (await checksumOfAsset(api, params)) === step.sha256);
        return (await checksumOfFile(step.file)) === step.sha256 ? "pending" : "conflict";
      }
      case "removal": {
        const found = await api.find<Made>(step.path, { params });
        if (!found) return "done";
        if (!step.of) return "pending";
        // Another repository may have taken the name since.
        if (step.id !== found.id) return "conflict";
        const hasMore = step.of === "repository" ? repositoryHasMore : releaseHasMore;
        if (!(await hasMore(api, params))) return "pending";
        return { state: "conflict", message: `Someone has added to the ${step.of} since.` };
      }
    }
  },

  async undo(step, made, ctx) {
    const { params } = step;
    const removal = (path: string, of?: "repository" | "release"): Step => ({
      kind: "removal",
      params,
      path,
      of,
      id: made?.id,
    });
    switch (step.kind) {
      case "repository":
        return removal(REPO, "repository");
      case "release":
        return [removal(`${REPO}/releases/${made?.id}`, "release"), ...(step.newTag ? [removal(TAG)] : [])];
      case "asset": {
        const release = await http(ctx).find<Release>(RELEASE, { params });
        return release ? removal(`${REPO}/releases/${release.id}/assets/${made?.id}`) : [];
      }
      case "removal":
        return [];
    }
  },

  undoEffect: "destructive",
  label: ({ kind, params }) => `${kind} of ${params.owner}/${params.repo} ${params.tag}`,
};
