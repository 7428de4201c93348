// How names are compared, and which of them mean something.

export const SPLITS = ['train', 'val', 'test'] as const;
export type SplitName = (typeof SPLITS)[number];

const SPLIT_PATTERNS: Record<SplitName, RegExp> = {
  train: /^((meta[-_ ]?)?train(ing)?([-_ ]?set)?|base|images_background)$/i,
  val: /^(meta[-_ ]?)?val(id|idation)?([-_ ]?set)?$/i,
  test: /^((meta[-_ ]?)?test(ing)?([-_ ]?set)?|novel|images_evaluation)$/i,
};

const JUNK = /^(\.|(__MACOSX|__pycache__|@eaDir|\$RECYCLE\.BIN|System Volume Information|lost\+found)$)/;
const STOREROOM_WORD = /^((jpegimage|image|img|photo|picture|file)s?|data(set)?|set|jpe?g|png)$/;

/** The split that a folder's name, or a file's name without its ending, stands for. */
export function splitNamed(name: string): SplitName | undefined {
  return SPLITS.find((split) => SPLIT_PATTERNS[split].test(name));
}

/** The words of a name, in lower case: `trainLabels.csv` has train, labels and csv. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ');
  return spaced.toLowerCase().match(/\p{L}+/gu) ?? [];
}

/** The one split that a word of the name stands for, as in `mini-imagenet-val.npz`. */
export function splitWithin(name: string): SplitName | undefined {
  const splits = new Set(wordsOf(name).flatMap((word) => splitNamed(word) ?? []));
  return splits.size === 1 ? [...splits][0] : undefined;
}

/** The split that the innermost part of a path stands for, as in `labels/val` or `train/boxes.json`. */
export function splitOfPath(path: string): SplitName | undefined {
  return path.split('/').map(splitWithin).findLast(Boolean);
}

/** Folders whose names say that they store images, and nothing of their class: `test`, `train_images/part_2`. */
export function isStoreroom(path: string): boolean {
  return path.split('/').every((name) => {
    if (/(part|batch|shard|images)[-_ ]?\d+$/i.test(name)) return true;
    const words = wordsOf(name);
    return words.length > 0 && words.every((word) => splitNamed(word) || STOREROOM_WORD.test(word));
  });
}

/** Hidden files, and what operating systems and file servers leave behind. */
export function isJunk(name: string): boolean {
  return JUNK.test(name);
}

/** macOS spells an accent as two code points, and other systems as one. */
export function toNfc(name: string): string {
  return /[^ -~]/.test(name) ? name.normalize('NFC') : name;
}

export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

export type Fields = Record<string, unknown>;

/** The fields of a JSON object, under their keys in lower case. */
export function fieldsOf(value: unknown): Fields {
  return Object.fromEntries(
    Object.entries(value ?? {}).map(([key, field]) => [key.trim().toLowerCase(), field]),
  );
}

/** A path as it is typed on any system, in the form of our names: NFC, forward slashes, no `./`. */
export function cleanPath(path: string): string {
  const parts = toNfc(path).split(/[\\/]/);
  return parts.filter((part, i) => part !== '.' && (part !== '' || i === 0)).join('/');
}

export function joinPath(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
}

/** A row's number with leading zeros, so that the order of names is the order of rows. */
export function paddedRow(row: number, count: number): string {
  return String(row).padStart(String(count - 1).length, '0');
}

/** The path itself, then without its first part, and so on down to its last part. */
export function suffixesOf(path: string): string[] {
  return path.split('/').map((_, i, parts) => parts.slice(i).join('/'));
}

/** Code-point order, which is Python's. JavaScript's own order differs for emoji and rare CJK characters. */
export function compareNames(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

export function byName(a: { name: string }, b: { name: string }): number {
  return compareNames(a.name, b.name);
}

export const IMAGE_ENDINGS = 'png|jpe?g|jpe|jfif|webp|tiff?|gif|bmp|avif|hei[cf]|p[bgpn]m';
const IMAGE_ENDING = new RegExp(`\\.(${IMAGE_ENDINGS})$`, 'i');
const OTHER_ENDING = new RegExp(
  '\\.(txt|md|rst|csv|tsv|jsonl?|xml|ya?ml|html?|pdf|docx?|xlsx?|log|ini|db|names|labels|cache|py|ipynb|sh|m|mat|np[yz]|pkl|pickle|parquet|dcm|pth?|' +
    'onnx|h5|zip|tar|t?gz|svg|xmp|aae|mov|mp4|bak|tmp|dng|cr2|nef|arw)$|~$',
  'i',
);

export function withoutEnding(name: string): string {
  return name.replace(IMAGE_ENDING, '');
}

/** Whether a file is an image by its ending, or `undefined` where only its content can tell. */
export function endsLikeImage(name: string): boolean | undefined {
  if (IMAGE_ENDING.test(name)) return true;
  return OTHER_ENDING.test(name) ? false : undefined;
}
