// Which kinds of document are invoices, and which are credit notes. A code on neither list is refused.
import { BadEntry } from "../invoice.ts";
import type { Invoice } from "../schemas.ts";

type CodeList = Map<string, Invoice["type"]>;

function codeList(invoices: string, creditNotes: string): CodeList {
  const entries = (codes: string, type: Invoice["type"]) => codes.split(/\s+/).map((code) => [code, type] as const);
  return new Map([...entries(invoices, "Invoice"), ...entries(creditNotes, "CreditNote")]);
}

/** UNTDID 1001, as rule BR-CL-01 of EN 16931 restricts it. The rule allows 81 in both kinds, but it is a credit note. */
const UNTDID = codeList(
  `71 80 82 84 102 130 202 203 204 211 218 219 295 325 326 331 380 382 383 384 385 386 387 388 389 390 393 394 395
   456 457 471 472 473 500 501 527 553 575 623 633 751 780 817 870 875 876 877 935`,
  "81 83 261 262 296 308 381 396 420 458 502 503 532",
);

/** ARCA's table of voucher types. Every kind that is not a credit note, debit notes included, is listed as an invoice. */
const ARCA = codeList(
  `1 2 4 5 6 7 9 10 11 12 14 15 16 17 18 19 20 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 39 40 41 45 46 47 49
   50 51 52 54 55 56 57 58 59 60 61 63 64 66 67 68 70 71 73 74 75 80 81 82 83 84 86 87 88 89 91 92 93 94 95 96 97 99
   101 102 103 109 111 115 116 117 118 120 150 151 157 158 159 160 161 162 163 164 165 166 167 168 169 170 171 172
   180 182 183 185 186 188 189 190 191 195 196 201 202 206 207 211 212 331 332`,
  "3 8 13 21 38 43 44 48 53 65 85 90 104 110 112 113 114 119 197 203 208 213",
);

function typeIn(list: CodeList, code: string, source: string): Invoice["type"] {
  const type = list.get(code);
  if (type) return type;
  throw new BadEntry('Its type code "{code}" is not on the list of {source}.', { code: code.slice(0, 100), source });
}

export const untdidType = (code: string): Invoice["type"] => typeIn(UNTDID, code, "EN 16931");
export const arcaType = (code: number): Invoice["type"] => typeIn(ARCA, `${code}`, "ARCA");
