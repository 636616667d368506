// Tells XML documents apart by their root element.
import { BadEntry, type Document } from "../invoice.ts";
import { cii, zugferd1 } from "./cii.ts";
import { ubl } from "./ubl.ts";
import { readXml, type Syntax } from "./xml.ts";

const UBL = "urn:oasis:names:specification:ubl:schema:xsd";

/** By namespace and name. */
const SYNTAXES = new Map([
  [`${UBL}:Invoice-2 Invoice`, ubl("Invoice")],
  [`${UBL}:CreditNote-2 CreditNote`, ubl("CreditNote")],
  ["urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100 CrossIndustryInvoice", cii],
  ["urn:ferd:CrossIndustryDocument:invoice:1p0 CrossIndustryDocument", zugferd1],
]);

/** Formats that are not read, so that a refusal can name them. */
const OTHERS: [RegExp, string][] = [
  [/ FatturaElettronica(Semplificata)?$/, "FatturaPA"],
  [/ Facturae$/, "Facturae"],
  [/sat\.gob\.mx\/cfd/, "CFDI"],
  [/portalfiscal\.inf\.br\/nfe/, "NF-e"],
  [/sii\.cl\/SiiDte/, "DTE"],
  [/crd\.gov\.pl.* Faktura$/, "KSeF"],
  [/ebinterface\.at/, "ebInterface"],
  [/isdoc\.cz/, "ISDOC"],
  [/nav\.gov\.hu/, "NAV Online Számla"],
  [/ Finvoice$/, "Finvoice"],
  [/^urn:sfti:documents:BasicInvoice/, "Svefaktura"],
  [/^urn:un:unece:uncefact:data:standard:CBFBUY/, "ZUGFeRD RC"],
];

function recognise(name: string, namespace: string, inEnvelope: boolean): Syntax | undefined {
  // Peppol delivers a document after a header, inside an envelope.
  if (name === (inEnvelope ? "StandardBusinessDocumentHeader" : "StandardBusinessDocument")) return;
  const root = `${namespace} ${name}`;
  const syntax = SYNTAXES.get(root);
  if (syntax) return syntax;
  const [, format] = OTHERS.find(([pattern]) => pattern.test(root.slice(0, 500))) ?? [];
  if (format) throw new BadEntry("It is in the {format} format, which is not read. Ask for UBL or CII.", { format });
  throw new BadEntry("Its root element {name} is not a UBL or CII invoice.", { name: name.slice(0, 100) });
}

export const readXmlInvoice = (bytes: Buffer): Document => readXml(bytes, recognise);
