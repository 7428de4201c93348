import type { Audit, AuditOptions } from '@fewfold/app';
import type { Command } from 'commander';
import { command, run, withData } from '../command.js';
import { table } from '../terminal/table.js';
import { count, listSome, printable } from '../terminal/text.js';

const MOST_ROWS = 20;

export function auditCommand(): Command {
  const made = withData(
    command('audit', 'find wrong labels, near-copies and outliers in your folder of classes', ['fit-seed'])
      .requiredOption('--support <folder>', 'a folder of images for each class')
      .option('--encoder <name>', 'the encoder that judges them (default: the first)')
      .option('--report <file>', 'also write an HTML page with the images'),
  );
  made.options.find((option) => option.name() === 'data')?.hideHelp();
  return made.action((flags: AuditOptions) => run(flags, (api, options) => api.audit(options), auditLines));
}

function auditLines({ labels, duplicates, outliers, report }: Audit): string[] {
  const part = (header: readonly string[], rows: readonly string[][], align: string): string[] => [
    ...(rows.length > 0 ? table(header, rows.slice(0, MOST_ROWS), align) : [`${header[0]}: none.`]),
    ...(rows.length > MOST_ROWS
      ? [`And ${count(rows.length - MOST_ROWS, 'other')}, which --json lists.`]
      : []),
    '',
  ];
  return [
    ...part(
      ['Likely wrong labels', 'Suggested', 'Margin'],
      labels.map(({ file, suggested, margin }) => [file, suggested, margin.toFixed(2)]),
      'llr',
    ),
    ...part(
      ['Near-copies', 'Classes'],
      duplicates.map(({ files, classes }) => [listSome(files, 4), `${classes.length}`]),
      'lr',
    ),
    ...part(
      ['Outliers', 'Distance'],
      outliers.map(({ file, distance }) => [file, distance.toFixed(2)]),
      'lr',
    ),
    printable(`No image was changed.${report === undefined ? '' : ` Wrote ${report}.`}`),
  ];
}
