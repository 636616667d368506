import type { Ledger } from "./ledger.ts";
import { KINDS, type MediaFile } from "./media-files.ts";
import type { Metadata } from "./metadata/tags.ts";

export type Photo = MediaFile & Partial<Metadata>;

/** Files that travel together: a photo with its RAW file, its Live Photo video and their sidecars. */
export type Shot = [Photo, ...Photo[]];

/** Names that a filesystem may take for one: macOS and Windows ignore case, and macOS the form of accents. */
export const fold = (name: string): string => name.normalize("NFC").toLowerCase();

// What Google Photos adds to the name of an edit, in the language of the account.
const EDITED =
  /-(?:edited|effects|ha editado|editado|editat|bearbeitet|bewerkt|modifié|modificato|edytowane|編集済み)(?=(?:\(\d+\))?(?:-\d+)?$)/i;

/** The stem that a file shares with the other files of its shot. */
const originalStem = ({ stem }: Photo): string =>
  stem
    .normalize()
    .replace(EDITED, "")
    // An iPhone keeps edits of IMG_1234 as IMG_E1234, and their recipe as IMG_O1234.
    .replace(/^IMG_[EO](?=\d{4})/, "IMG_")
    // A Live Photo's video, as iCloud's downloaders name it.
    .replace(/_HEVC(?=(?:-\d+)?$)/, "")
    // A Pixel adds the part of the shot: .MP, .RAW-01.COVER, .RAW-02.ORIGINAL.
    .replace(/(?<=^PXL_\d{8}_\d{9})(?:\.[A-Z_]+(?:-\d\d(?=\.))?)+/, "");

/** An edit has often lost its date. */
const sameDay = (one: Photo, other: Photo): boolean =>
  one.day === other.day || (one.stem !== other.stem && !(one.day && other.day));

/** Two images of one name from different days are different shots. A RAW file or a video always joins its image. */
const fits = (file: Photo, shot: Shot): boolean =>
  shot.every(
    (member) =>
      fold(member.stem + member.ending) !== fold(file.stem + file.ending) &&
      (member.kind !== file.kind || file.kind === "sidecar" || sameDay(member, file)),
  );

function shotFor(file: Photo, namesakes: Shot[]): Shot | undefined {
  const open = namesakes.filter((shot) => fits(file, shot));
  const exact = open.find(([first]) => originalStem(first) === originalStem(file));
  if (file.kind !== "sidecar") return exact;
  const describes = ({ name }: Photo): boolean => name === file.owner || file.name.startsWith(`${name}.`);
  return open.find((shot) => shot.some(describes)) ?? exact ?? open[0];
}

export function groupShots(files: Photo[], ledger?: Ledger): Shot[] {
  const byName = new Map<string, Shot[]>();
  for (const file of KINDS.flatMap((kind) => files.filter((each) => each.kind === kind))) {
    const key = `${file.folder}/${fold(originalStem(file))}`;
    const namesakes = byName.get(key) ?? [];
    const shot = shotFor(file, namesakes);
    if (shot) shot.push(file);
    else if (file.kind === "sidecar") ledger?.skip(file.path, "lone-sidecar");
    else byName.set(key, [...namesakes, [file]]);
  }
  const order = new Map(files.map((file, at) => [file, at]));
  return [...byName.values()].flat().sort(([a], [b]) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
}
