// When two documents are from the same supplier.
import { bare, type Document } from "./invoice.ts";

/** What an identifier is, if the document names no scheme for it. A `seller` one may be the buyer's own numbering. */
const ROLES = ["tax", "legal", "seller", "address"] as const;
export type Role = (typeof ROLES)[number];

interface Id {
  scheme: string;
  value: string;
}

export const spellId = (scheme: string, value: string): string => `${bare(scheme)}:${value}`;

function idsOf({ supplierTaxId, supplierIds }: Document): Id[] {
  const spelled = [spellId("tax", supplierTaxId), ...(supplierIds ?? "").split("\n")];
  const ids = spelled.map((id) => ({ scheme: id.split(":")[0] ?? "", value: bare(id.slice(id.indexOf(":") + 1)) }));
  return ids.filter(({ value }) => value);
}

const digitsOf = ({ value }: Id): string => value.replace(/^\D*0*/, "") || value;
const prefixOf = ({ value }: Id): string => value.replace(/\d.*/, "");
const isRole = ({ scheme }: Id): boolean => ROLES.some((role) => role === scheme);

/** A tax id is written with and without its country, and a spreadsheet drops its zeros. */
function sameId(one: Id, other: Id): boolean {
  if (one.scheme === "tax" && other.scheme === "tax") {
    const ours = prefixOf(one);
    const theirs = prefixOf(other);
    return digitsOf(one) === digitsOf(other) && (ours.endsWith(theirs) || theirs.endsWith(ours));
  }
  return one.value === other.value && (one.scheme === other.scheme || isRole(one) || isRole(other));
}

/** "perhaps" means that only the rest of the two documents can settle it. */
export function sameSupplier(one: Document, other: Document): "yes" | "perhaps" | "no" {
  const pairs = idsOf(one).flatMap((ours) => idsOf(other).map((theirs) => [ours, theirs] as const));
  const shared = pairs.filter(([ours, theirs]) => sameId(ours, theirs));
  const isShared = (scheme: string): boolean => shared.some(([ours]) => ours.scheme === scheme);
  const differing = pairs.filter(([ours, theirs]) => ours.scheme === theirs.scheme && !isShared(ours.scheme));
  // One firm may have a tax id in each of two countries, but two firms of a group may share any other id too.
  const sameName = bare(one.supplierName) === bare(other.supplierName);
  if (!sameName && differing.some(([{ scheme }]) => scheme === "tax")) return "no";
  if (shared.some((pair) => pair.every(({ scheme }) => scheme !== "seller"))) return "yes";
  if (differing.length > 0) return "no";
  // ARCA's issued vouchers may have no supplier at all, but they have a customer.
  if (!one.supplierName || !other.supplierName) {
    return shared.length > 0 || (one.content !== null && one.content === other.content) ? "perhaps" : "no";
  }
  if (!sameName) return "no";
  return shared.length > 0 || pairs.length === 0 ? "yes" : "perhaps";
}

/** Documents of one supplier share at least one of these, so only those that do need to be compared. */
export const cluesOf = (document: Document): string[] => [
  ...idsOf(document).flatMap((id) => [`id ${id.value}`, `digits ${digitsOf(id)}`]),
  ...(document.supplierName ? [`name ${bare(document.supplierName)}`] : []),
  ...(document.content === null ? [] : [`content ${document.content}`]),
];
