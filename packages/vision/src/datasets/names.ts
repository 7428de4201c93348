// How names are compared, and which of them mean something.

export const SPLITS = ['train', 'val', 'test'] as const;
export type SplitName = (typeof SPLITS)[number];

const SPLIT_PATTERNS: Record<SplitName, RegExp> = {
  train: /^((meta[-_ ]?)?train(ing)?([-_ ]?set)?|base|images_background)$/i,
  val: /^(meta[-_ ]?)?val(id|idation)?([-_ ]?set)?$/i,
  test: /^((meta[-_ ]?)?test(ing)?([-_ ]?set)?|novel|images_evaluation)$/i,
};

/** The split that a folder's name, or a file's name without its ending, stands for. */
export function splitNamed(name: string): SplitName | undefined {
  return SPLITS.find((split) => SPLIT_PATTERNS[split].test(name));
}

/** Hidden files, and what operating systems and file servers leave behind. */
export function isJunk(name: string): boolean {
  return /^(\.|(__MACOSX|__pycache__|@eaDir|\$RECYCLE\.BIN|System Volume Information|lost\+found)$)/.test(
    name,
  );
}

/** macOS spells an accent as two code points, and other systems as one. */
export function toNfc(name: string): string {
  return /[^ -~]/.test(name) ? name.normalize('NFC') : name;
}

/** A path as it is typed on any system, in the form of our names: NFC, forward slashes, no `./`. */
export function cleanPath(path: string): string {
  const parts = toNfc(path).split(/[\\/]/);
  return parts.filter((part, i) => part !== '.' && (part !== '' || i === 0)).join('/');
}

export function joinPath(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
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

const IMAGE_ENDING = /\.(png|jpe?g|jpe|jfif|webp|tiff?|gif|bmp|avif|hei[cf])$/i;
const OTHER_ENDING = new RegExp(
  '\\.(txt|md|rst|csv|tsv|jsonl?|xml|ya?ml|html?|pdf|docx?|xlsx?|log|ini|db|py|ipynb|sh|m|mat|np[yz]|pkl|pth?|' +
    'onnx|h5|zip|tar|t?gz|svg|xmp|aae|mov|mp4|bak|tmp|dng|cr2|nef|arw)$|~$',
  'i',
);

/** Whether a file is an image by its ending, or `undefined` where only its content can tell. */
export function endsLikeImage(name: string): boolean | undefined {
  if (IMAGE_ENDING.test(name)) return true;
  return OTHER_ENDING.test(name) ? false : undefined;
}
