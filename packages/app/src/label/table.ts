// The label table holds what a person said, and whatever they have added to it in a spreadsheet.
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { csvHeaders, csvLine, decodeText, EditedFile, fileFault, InputError, messageOf } from '@fewfold/core';

const MOST_BYTES = 2 ** 28;
const COLUMNS = {
  file: /^(file|image)[\s_-]*(name|path)?$|^path$/i,
  label: /^(label|class([\s_-]*name)?|category)$/i,
  how: /^how$/i,
};

/** `random` photos are the only ones that an estimate counts. */
export type How = 'chosen' | 'random' | 'skipped';

export interface Row {
  readonly file: string;
  /** Empty for a photo with no name. */
  readonly label: string;
  readonly how: string;
  /** The row as it was read, for the sake of the user's own columns. */
  readonly cells?: readonly string[];
}

export interface Table {
  readonly rows: readonly Row[];
  /** Replaces the rows, and keeps the title, the separator and the columns. It refuses if the file has changed. */
  save(rows: readonly Row[]): Promise<void>;
}

export function isSkipped({ label, how }: Row): boolean {
  return label === '' && how.toLowerCase() === 'skipped';
}

/** What identifies the photo of a row. */
export function placeOf(table: string, file: string): string {
  return resolve(dirname(table), file.replaceAll('\\', '/')).normalize();
}

/** How the table names a photo. A path that begins as a formula does gets "./" before it. */
export function cellFor(table: string, photo: string): string {
  const path = relative(dirname(resolve(table)), photo);
  return isAbsolute(path) ? path : path.replaceAll(sep, '/').replace(/^(?=[\s=+\-@'])/, './');
}

/** A file that is missing or empty is a table with no rows. */
export function readTable(path: string): Table {
  try {
    if (!existsSync(path)) return tableOf(path);
    if (statSync(path).size > MOST_BYTES)
      throw new Error(`it is larger than the limit of ${MOST_BYTES / 2 ** 20} MB`);
    return tableOf(path, readFileSync(path));
  } catch (cause) {
    const reason = cause instanceof InputError ? messageOf(cause) : `${fileFault(cause)}.`;
    throw new InputError(`cannot read the table ${path}: ${reason}`, { cause });
  }
}

function tableOf(path: string, content?: Uint8Array): Table {
  const given = content && decodeText(content);
  const text = given?.trim() ? given : 'file,label';
  const has = (cells: readonly string[], column: RegExp) => cells.some((cell) => column.test(cell));
  const found = csvHeaders(text).find(({ cells }) => has(cells, COLUMNS.file) && has(cells, COLUMNS.label));
  if (!found)
    throw new InputError('it has no header with the columns "file" and "label". Start it with "file,label".');
  const header = has(found.cells, COLUMNS.how) ? found.cells : [...found.cells, 'how'];
  const [file, label, how] = Object.entries(COLUMNS).map(([name, column]) => {
    const all = header.flatMap((cell, i) => (column.test(cell) ? i : []));
    const exact = all.filter((i) => header[i].toLowerCase() === name);
    if (all.length === 1 || exact.length === 1) return exact[0] ?? all[0];
    throw new InputError(`several of its columns could be "${name}". Rename all but one.`);
  });

  const earlier = new Map<string, { number: number; label: string }>();
  const rows = found.rows().map(({ number, cells }): Row => {
    const row = { file: cells[file] ?? '', label: cells[label] ?? '', how: cells[how] ?? '', cells };
    if (cells.findLastIndex(Boolean) >= found.cells.length)
      throw new InputError(
        `row ${number} has more cells than the header. Put quotes around a cell that holds the separator.`,
      );
    if (!row.file && row.label)
      throw new InputError(`row ${number} has no file. Fill it in, or remove the row.`);
    if (!row.label) return row;
    const twin = earlier.get(placeOf(path, row.file));
    if (twin && twin.label !== row.label)
      throw new InputError(
        `rows ${twin.number} and ${number} give ${row.file} two classes. Remove one of them.`,
      );
    earlier.set(placeOf(path, row.file), { number, label: row.label });
    return row;
  });

  const title = text.split(/\r\n?|\n/).slice(0, found.number - 1);
  const separator = found.delimiter === '|' ? ',' : found.delimiter;
  const lineOf = (cells: readonly string[]) => cells.map(written).join(separator);
  const cellsOf = (row: Row): string[] =>
    header.map(
      (_, i) => ({ [file]: row.file, [label]: row.label, [how]: row.how })[i] ?? row.cells?.[i] ?? '',
    );
  // Without a byte-order mark, Excel misreads UTF-8.
  const mark = content && (content[0] > 0x7f || !isUtf8(content)) ? '\ufeff' : '';
  const edited = new EditedFile(path, content);
  return {
    rows,
    save(all) {
      const lines = [header, ...all.map(cellsOf)].map(lineOf);
      return edited.save(Buffer.from(`${mark}${[...title, ...lines].join('\n')}\n`));
    },
  };
}

/** A number with a sign is no formula, and must stay a number. */
function written(cell: string): string {
  if (!/^[+-]\d[\d .,%]*$/.test(cell)) return csvLine([cell]).slice(0, -1);
  return cell.includes(',') ? `"${cell}"` : cell;
}
