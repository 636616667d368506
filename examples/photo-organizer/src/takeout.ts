// Google Takeout names a photo's JSON sidecar after the photo, but in several ways, and cuts long names short:
//   IMG_1.jpg     IMG_1.jpg.json, IMG_1.json, IMG_1.jpg.supplemental-metadata.json, IMG_1.jpg.suppl.json
//   IMG_1(2).jpg  IMG_1.jpg(2).json, IMG_1.jpg.supplemental-metadata(2).json

export interface Owner {
  stem: string;
  ending: string;
}

const TAIL = ".supplemental-metadata";
/** A name is cut to this length before its number and `.json` are added. */
const CUT_AT = 46;
const NUMBERED = /^(.*?)(\(\d+\))?$/s;

const start = (name: string): string => Buffer.from(name).toString("latin1", 0, CUT_AT);

/** Gives a function that finds which of a folder's photos and videos a JSON file describes. */
export function ownersAmong<File extends Owner>(media: File[]): (json: string) => File | undefined {
  const owners = new Map<string, File>();
  const claim = (key: string, file: File): void => void owners.set(key, owners.get(key) ?? file);
  // An edit's name is its original's with more after it, and it has no sidecar of its own.
  for (const file of media.toSorted((a, b) => a.stem.length - b.stem.length)) {
    const [, plain = "", number = ""] = NUMBERED.exec(file.stem.normalize()) ?? [];
    const ending = file.ending.toLowerCase();
    claim(`${plain}${number}${ending}/`.toLowerCase(), file);
    claim(`${plain}${ending}/${number}`.toLowerCase(), file);
    claim(`${plain}/${number}`.toLowerCase(), file);
    claim(`/${start(plain + file.ending)}/${number}`, file);
    claim(`/${start(plain + number + file.ending)}/`, file);
  }
  return (json) => {
    const [, body = "", number = ""] = NUMBERED.exec(json.slice(0, -".json".length).normalize()) ?? [];
    const dot = body.lastIndexOf(".");
    const named = dot > 0 && TAIL.startsWith(body.slice(dot)) ? body.slice(0, dot) : body;
    const whole = owners.get(`${named}/${number}`.toLowerCase());
    if (whole || start(body).length < CUT_AT) return whole;
    const cut = owners.get(`/${start(body)}/${number}`);
    return cut && (number || (cut.stem + cut.ending).normalize().startsWith(named)) ? cut : undefined;
  };
}
