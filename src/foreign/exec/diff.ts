// A module of its own, so that only this function of the library is bundled.
export { structuredPatch } from "diff";
