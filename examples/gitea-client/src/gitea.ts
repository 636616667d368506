import { type Service, service } from "sobre/http";

export const gitea: Service = service({
  name: "gitea",
  basePath: "/api/v1",
  user: async (api) => (await api.get<{ login: string }>("/user")).login,
});

/** Gitea pages by the `Link` header, and gives at most 50 items a page unless its owner has changed that. */
export const size = { param: "limit", max: 50 };

export const REPO = "/repos/{owner}/{repo}";
export const RELEASE = "/repos/{owner}/{repo}/releases/tags/{tag}";
export const TAG = "/repos/{owner}/{repo}/tags/{tag}";
/** Files are served beside the API, not under it. */
export const ASSET = "/../../{owner}/{repo}/releases/download/{tag}/{name}";

/** What fills the places of these paths. */
export type Names = { owner: string; repo: string; tag: string; name: string };

export interface Release {
  id: number;
  body: string;
  assets: { id: number; name: string }[];
}
