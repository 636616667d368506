// Whether someone has added to what `publish` made. An undo must not delete their work along with it.
import type { HttpClient } from "sobre/http";
import { type Names, RELEASE, REPO, type Release } from "./gitea.ts";

export async function releaseHasMore(api: HttpClient, params: Names): Promise<boolean> {
  const release = await api.find<Release>(RELEASE, { params });
  return release?.assets.some(({ name }) => name !== params.name) ?? false;
}

/** `publish` leaves a new repository with one commit on one branch, one release and its tag. */
export async function repositoryHasMore(api: HttpClient, params: Names): Promise<boolean> {
  const firstOf = async <Item>(list: string, query = {}): Promise<Item[]> =>
    (await api.find<Item[]>(`${REPO}/${list}`, { params, query: { limit: 2, ...query } })) ?? [];
  const [commits, branches, issues, wikiPages, releases, tags] = await Promise.all([
    firstOf("commits"),
    firstOf("branches"),
    firstOf("issues", { state: "all" }),
    firstOf("wiki/pages"),
    firstOf<{ tag_name: string }>("releases"),
    firstOf<{ name: string }>("tags"),
  ]);
  if (commits.length > 1 || branches.length > 1 || issues.length > 0 || wikiPages.length > 0) return true;
  const tagNames = [...releases.map(({ tag_name }) => tag_name), ...tags.map(({ name }) => name)];
  return tagNames.some((name) => name !== params.tag) || releaseHasMore(api, params);
}
