import type { Manifest } from "../../foundations/contract/manifest.ts";
import { clientOf } from "./languages/client.ts";
import { generateClient } from "./module.ts";

export const LANGUAGES = ["typescript", "csharp", "python", "go"] as const;
export type Language = (typeof LANGUAGES)[number];

/** Each of these imports quicktype-core, which may not be installed. */
const GENERATORS = {
  csharp: () => import("./languages/csharp.ts"),
  python: () => import("./languages/python.ts"),
  go: () => import("./languages/go.ts"),
};

/** The source of a client for the tool that a valid manifest describes. */
export async function sourceOf(manifest: Manifest, language: Language): Promise<string> {
  if (language === "typescript") return generateClient(manifest);
  const { generate } = await GENERATORS[language]();
  return generate(clientOf(manifest));
}
