import { Fault } from "./errors.ts";

interface SystemError extends Error {
  code?: string;
  syscall?: string;
  errors?: SystemError[];
}

const CERTIFICATE = /CERT|^UNABLE_TO_|^INVALID_CA$/;
/** How Node.js, Bun and Deno say that no connection was made, where they name no system call. */
const NOT_CONNECTED = /^(?:UND_ERR_CONNECT_TIMEOUT|ECONNREFUSED)$/;
const NOT_CONNECTED_TEXT = /^Proxy response \(\d+\)|client error \(Connect\)/;

/** The error that says what happened may be wrapped in another. A host with several addresses has one for each. */
function rootOf(error: SystemError): SystemError {
  const inner = error.cause ?? error.errors?.[0];
  return inner instanceof Error ? rootOf(inner) : error;
}

export function networkFault(cause: unknown): Fault {
  const { code = "", syscall, message: reason } = rootOf(cause as SystemError);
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
  if (
    syscall === "connect" ||
    syscall === "getaddrinfo" ||
    NOT_CONNECTED.test(code) ||
    NOT_CONNECTED_TEXT.test(reason)
  ) {
    return new Fault("HTTP_NETWORK_ERROR", "No connection could be made for {request}: {reason}", options);
  }
  return new Fault("HTTP_NETWORK_ERROR", "The answer to {request} was lost: {reason}", { ...options, acted: true });
}
