/** A test for names, in which `*` stands for any text and `?` for one character. */
export function matcher(globs: readonly string[]): (name: string) => boolean {
  const sources = globs.map((glob) =>
    glob
      .replace(/[\\^$.+()[\]{}|]/g, "\\$&")
      .replace(/\*+/g, ".*")
      .replaceAll("?", "."),
  );
  const pattern = new RegExp(`^(?:${sources.join("|")})$`, "s");
  return (name) => globs.length > 0 && pattern.test(name);
}
