import Big from "big.js";
import { BadEntry } from "../invoice.ts";
import type { Notation } from "./column.ts";

/** An xsd:decimal in its plain form, with as many decimals as were written. */
export function exactDecimal(text: string): string | undefined {
  if (!/^[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})$/.test(text)) return;
  return Big(text.replace("+", "")).toFixed(text.split(".")[1]?.length ?? 0);
}

/** A sheet's number to the 15 digits that a spreadsheet keeps, which hides the errors of binary sums. */
export function plainNumber(value: number): string {
  // Past those digits it has been rounded, which `withoutExponent` then says.
  return Math.abs(value) < 1e15 ? Big(value.toPrecision(15)).toFixed() : value.toExponential(14);
}

/** A number such as 1,23450E+03 written out, unless it may have lost digits. It is undefined for any other text. */
export function withoutExponent(value: string, kind: "amount" | "id"): string | undefined {
  const [, whole, digits = "", exponent = ""] = /^(-?\d)(?:[.,](\d{1,20}))?E([+-]?\d{1,2})$/i.exec(value) ?? [];
  // 1E5 could well be an invoice's own number.
  if (!whole || (kind === "id" && !exponent.startsWith("+"))) return;
  const decimals = digits.length - Number(exponent);
  // The scientific format of spreadsheets rounds to two digits, so such an amount is exact only if they are its cents.
  if (decimals < (kind === "amount" && digits.length === 2 ? 2 : 0)) {
    throw new BadEntry("A spreadsheet has rounded {value}.", { value });
  }
  const number = Big(`${whole}.${digits}0e${exponent}`);
  return kind === "amount" ? number.toFixed(decimals) : number.toFixed();
}

/** Only signs that stand for one currency, which `$` and `kr` do not. */
const SIGNS = new Map(
  Object.entries({ "€": "EUR", "£": "GBP", US$: "USD", U$S: "USD", R$: "BRL", ZŁ: "PLN", KČ: "CZK", "₹": "INR" }),
);
const CURRENCY = / ?(US\$|U\$S|R\$|zł|Kč|\b[A-Z]{3}(?![A-Z])|(?<=\d)[A-Z]{3}$|\p{Sc}|kr\b\.?) ?/u;

export const currencyCode = (text: string): string => SIGNS.get(text.toUpperCase()) ?? text.toUpperCase();

/** The currency that an amount names for itself, if it is certain. */
export function currencyIn(cell: string): string | undefined {
  const code = currencyCode(CURRENCY.exec(cell)?.[1] ?? "");
  return /^[A-Z]{3}$/.test(code) ? code : undefined;
}

/** Thousands are grouped in threes, or as in India. */
const pattern = (mark: string, group: string): RegExp =>
  new RegExp(`^(\\d*|[1-9]\\d{0,2}(?:${group}\\d{3})+|[1-9]\\d?(?:${group}\\d\\d)+${group}\\d{3})(?:${mark}(\\d+))?$`);

const PATTERNS = { point: pattern("\\.", "[, '’]"), comma: pattern(",", "[. '’]") };

export const amounts: Notation<"point" | "comma"> = {
  noun: "amount",
  option: "--decimal",
  styles: ["point", "comma"],
  read(cell, style) {
    // A dash after the decimal mark, as in 1.234,-, stands for no cents and is not a minus sign.
    const signed = cell.replace(CURRENCY, "").replace(/(?<=\d[.,])[-–—]{1,2}(?=\)?$)/, "00");
    const [, ...negative] = /^(?:[-−] ?(.*)|(.*)-|\((.*)\))$/.exec(signed) ?? [];
    const digits = negative.find(Boolean) ?? signed.replace(/^\+/, "");
    const [, whole, decimals] = PATTERNS[style].exec(digits) ?? [];
    if (whole === undefined) return;
    return exactDecimal(`${negative.length > 0 ? "-" : ""}${whole.replace(/\D/g, "")}.${decimals ?? ""}`);
  },
};
