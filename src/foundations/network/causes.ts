// Reading the errors that a failed request gives.

interface SystemError extends Error {
  code?: string;
  syscall?: string;
  errors?: SystemError[];
}

/** How Node.js, Bun and Deno say that no connection was made, where they name no system call. */
const NOT_CONNECTED = /^(?:UND_ERR_CONNECT_TIMEOUT|ECONNREFUSED)$/;
const NOT_CONNECTED_TEXT = /^Proxy response \(\d+\)|client error \(Connect\)/;

/** The error that says what happened may be wrapped in another. A host with several addresses has one for each. */
export function rootCauseOf(thrown: unknown): SystemError {
  const error = thrown as SystemError;
  const inner = error.cause ?? error.errors?.[0];
  return inner instanceof Error ? rootCauseOf(inner) : error;
}

/** Whether no connection was made. After any other error, the server may have acted on the request. */
export function neverConnected(thrown: unknown): boolean {
  const { code = "", syscall, message } = rootCauseOf(thrown);
  if (syscall === "connect" || syscall === "getaddrinfo") return true;
  return NOT_CONNECTED.test(code) || NOT_CONNECTED_TEXT.test(message);
}
