const date = String.raw`\d{4}-\d\d-\d\d`;
const time = String.raw`\d\d:\d\d:\d\d\S*`;

/**
 * For each format that validators know: one string that all of them accept, and an outline that every string they
 * accept fits. They disagree on much that lies between, so nothing is assumed of it.
 */
export const FORMATS: ReadonlyMap<string, readonly [sample: string, outline: RegExp]> = new Map([
  ["date-time", ["2000-01-01T00:00:00Z", new RegExp(`^${date}.${time}$`)]],
  ["date", ["2000-01-01", new RegExp(`^${date}$`)]],
  ["time", ["00:00:00Z", new RegExp(`^${time}$`)]],
  ["duration", ["P1D", /^-?P./i]],
  ["email", ["a@example.com", /@/]],
  ["idn-email", ["a@example.com", /@/]],
  ["hostname", ["example.com", /^[^\s!]+$/]],
  ["idn-hostname", ["example.com", /^[^\s!]+$/]],
  ["ipv4", ["192.0.2.1", /^\d+\.\d+\.\d+\.\d+$/]],
  ["ipv6", ["2001:db8::1", /^[\da-f]*:[\da-f]*:/i]],
  ["uri", ["https://example.com/", /^[a-z][\w+.-]*:/i]],
  ["iri", ["https://example.com/", /^[a-z][\w+.-]*:/i]],
  ["uri-reference", ["a", /^\S*$/]],
  ["uuid", ["00000000-0000-4000-8000-000000000000", /^(urn:uuid:)?[\da-f-]{32,36}$/i]],
  ["json-pointer", ["/a", /^(\/|$)/]],
  ["base64", ["YQ==", /^[a-z\d+/=\s]*$/i]],
]);
