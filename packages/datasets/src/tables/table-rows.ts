// Brings every kind of table that names images to one form: CSV, lists of `path label`, and JSON records.
import type { CsvHeader, CsvRow } from '@fewfold/core';
import { csvHeaders, InputError, messageOf, parseJson, reworded } from '@fewfold/core';
import type { TextFile } from '../folder.js';
import { fieldsOf, IMAGE_ENDINGS, linesOf } from '../names.js';
import { hasUsualColumns, knownColumns, type Table } from './table-columns.js';

/** The space after an image's ending, so that both the path and the class may hold spaces. */
const AFTER_PATH = new RegExp(String.raw`(?<=\.(?:${IMAGE_ENDINGS})"?) +`, 'i');

/** `undefined` where the file is no table of images. */
export function parseTable(file: TextFile, isImage: (cell: string) => boolean): Table | undefined {
  const { location } = file;
  const text = file.text();
  const parse = () =>
    /\.jsonl?$/i.test(location)
      ? parseRecords(text)
      : (parseCsv(text, isImage) ?? parseCsv(spacesToTabs(text), isImage));
  const table = reworded(parse, (fault) => `${location}: ${fault}`);
  return table && { location, ...table };
}

function parseCsv(text: string, isImage: (cell: string) => boolean): Omit<Table, 'location'> | undefined {
  const wide = csvHeaders(text).filter(({ cells }) => cells.filter(Boolean).length > 1);
  const below = (header: CsvHeader) => ({ header: header.cells, rows: header.rows() });
  const named = wide.find(hasUsualColumns);
  if (named) return below(named);

  // Otherwise the header is whatever stands above the first row that names an image.
  const isData = ({ cells }: CsvRow) => knownColumns(cells)[0] < 0 && cells.some(isImage);
  const delimiter = wide.find(isData)?.delimiter;
  const rows = wide.filter((row) => row.delimiter === delimiter).sort((a, b) => a.number - b.number);
  const first = rows.findIndex(isData);
  if (first < 0) return undefined;
  const { cells } = rows[first];
  const above = rows.slice(0, first).filter((row) => row.cells.length > cells.findLastIndex(Boolean));
  // A row whose image is missing must be reported, not taken for the header: ids have digits, and classes recur.
  const isHeading = (row: CsvRow) =>
    !/\d/.test(row.cells[cells.findIndex(isImage)]) &&
    !rows.slice(first).some((data) => data.cells.some((cell, i) => /\D/.test(cell) && cell === row.cells[i]));
  const header = above.find((row) => knownColumns(row.cells)[0] >= 0) ?? above.findLast(isHeading);
  const start = above[0] ?? rows[first];
  return header ? below(header) : { rows: [start, ...start.rows()] };
}

/** Caffe's lists. Several numbers after a path are several columns. */
function spacesToTabs(text: string): string {
  return text.replace(/^.+$/gm, (line) => {
    const words = line.trim().replaceAll('\t', ' ');
    const gap = AFTER_PATH.exec(words) ?? / (?=\S+$)/.exec(words);
    if (!gap) return words;
    const rest = words.slice(gap.index).trim();
    return `${words.slice(0, gap.index)}\t${/^[-\d. ]+$/.test(rest) ? rest.replace(/ +/g, '\t') : rest}`;
  });
}

/** One object a line, or one list of objects. */
function parseRecords(text: string): Omit<Table, 'location'> | undefined {
  const parseLine = (line: string, i: number): unknown => {
    try {
      return line.trim() ? JSON.parse(line) : null;
    } catch (cause) {
      throw new InputError(`line ${i + 1} is not valid JSON (${messageOf(cause)}). Mend it.`, { cause });
    }
  };
  const records = text.trimStart().startsWith('[')
    ? (parseJson(text, 'it') as unknown[])
    : linesOf(text).map(parseLine);
  const rows = records.flatMap((record, i) => {
    const fields = Object.entries(fieldsOf(record));
    return fields.length > 0 ? { number: i + 1, fields: new Map(fields) } : [];
  });
  const header = [...new Set(rows.flatMap(({ fields }) => [...fields.keys()]))];
  if (header.length * rows.length > text.length) return undefined; // the keys are data, not columns
  return {
    header,
    rows: rows.map(({ number, fields }) => ({ number, cells: header.map((key) => cellOf(fields.get(key))) })),
  };
}

export function cellOf(value: unknown): string {
  if (Array.isArray(value) && value.length < 2) return cellOf(value[0]);
  if (value === undefined || value === null || Number.isNaN(value)) return '';
  if (typeof value !== 'object') return String(value).trim().normalize();
  return JSON.stringify(value, (_, inner) => (typeof inner === 'bigint' ? Number(inner) : inner));
}
