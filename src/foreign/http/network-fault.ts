import { neverConnected, rootCauseOf } from "../../foundations/network/causes.ts";
import { Fault } from "./errors.ts";

const CERTIFICATE = /CERT|^UNABLE_TO_|^INVALID_CA$/;

export function networkFault(cause: unknown): Fault {
  const { code = "", message: reason } = rootCauseOf(cause);
  const options = { values: { reason }, cause };
  if (CERTIFICATE.test(code)) {
    return new Fault("HTTP_UNTRUSTED", "The certificate for {request} is not trusted: {reason}", {
      ...options,
      hint: "To trust a private authority, name its certificate's file in NODE_EXTRA_CA_CERTS.",
    });
  }
  if (/wrong version number/.test(reason)) {
    return new Fault("HTTP_SETTINGS", "The server did not answer {request} in HTTPS.", {
      cause,
      hint: "If it speaks plain HTTP, begin its address with http://.",
    });
  }
  if (neverConnected(cause)) {
    return new Fault("HTTP_NETWORK_ERROR", "No connection could be made for {request}: {reason}", options);
  }
  return new Fault("HTTP_NETWORK_ERROR", "The answer to {request} was lost: {reason}", { ...options, acted: true });
}
