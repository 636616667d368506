export const REDACTED = "[redacted]";

const SECRET_WORD =
  "pass(?:word|wd|phrase)|secret|(?<!(?:page|next|continuation)[_-]?)token|(?:api|access|private|secret)[_-]?key";
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD}|authorization|cookies?|credentials?|secrets|passwords)$`, "i");
const ENVIRONMENT_NAME = /^env(?:iron(?:ment)?)?(?:[_-]?var(?:iable)?s)?$/i;

/** What a field's name says of its value: that it is a secret, or, if it is an object, a set of environment variables. */
export function secrecyOf(key: string): "secret" | "environment" | undefined {
  if (SECRET_NAME.test(key.slice(-32))) return "secret";
  return ENVIRONMENT_NAME.test(key) ? "environment" : undefined;
}

const CREDENTIALS = new RegExp(
  [
    "-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,30}-----|$)",
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?=[A-Za-z0-9]{36})|xox[abeprs]-|[sr]k_(?:live|test)_|AIza)[\w-]{16,}`,
    String.raw`(?<![\w-])sk-(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}`,
    String.raw`(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`,
  ].join("|"),
  "g",
);
/** The first group is the label, which stays. */
const LABELLED = new RegExp(
  [
    String.raw`(://[^\s/:@]{0,256}:)[^\s/]{1,256}(?=@)`,
    String.raw`(\bBearer |\bAuthorization: Basic )(?=[\w.~+/-]{0,64}[\d=_.-][\w=])[\w.~+/=-]{8,}`,
    String.raw`((?:${SECRET_WORD})(?:=|["']: ?(?=["'])))(?:"[^"]*"?|'[^']*'?|[^\s&;]+)`,
  ].join("|"),
  "gi",
);
const HOME =
  /(?<=^|[\s"'`=:,;([{<]|file:\/\/)(?:\/(?:home|Users)\/[^\s/"':,;)]+|\/root(?![\w.-])|[A-Za-z]:[\\/]Users[\\/](?:[^\\/"'\n:]{1,64}(?=[\\/])|[^\s\\/"']+))/g;
/** Most strings have none of these, and skip the searches above. */
const SUSPECT = /[=:]|-----|A[KS]IA|AIza|eyJ|gh[pousr]_|_pat_|glpat|npm_|xox|k[-_]|[Bb]earer|\/(?:home|Users|root)/;

export interface PrivacyOptions {
  /** Values to replace wherever they appear, besides those that look like credentials. */
  secrets?: readonly string[] | undefined;
  /** Shows home folders, which are otherwise written as `~`. */
  keepPaths?: boolean | undefined;
  /** For a person who must approve a plan: nothing is hidden on a guess, since a plan could be written to trigger one. */
  forReview?: boolean | undefined;
}

/** Makes the function that removes secrets and users' home folders from a text. */
export function createScrubber({ secrets = [], keepPaths, forReview }: PrivacyOptions): (text: string) => string {
  const known = secrets.filter(Boolean).sort((a, b) => b.length - a.length);
  return (given) => {
    let text = given;
    for (const secret of known) text = text.replaceAll(secret, REDACTED);
    if (forReview || !SUSPECT.test(text)) return text;
    text = text.replace(CREDENTIALS, REDACTED).replace(LABELLED, `$1$2$3${REDACTED}`);
    return keepPaths ? text : text.replace(HOME, "~");
  };
}
