import type { Comparison } from '@fewfold/app';
import { taskName, traitsOf } from './results.js';
import { table } from './table.js';
import { joined, type Lines, paragraphs, percent, signed, wrap } from './text.js';

export function sweepLines({ fitSeeds, rows }: NonNullable<Comparison['sweep']>): Lines {
  const spread = (figure: (typeof rows)[number]['gain'], format: (fraction: number) => string) =>
    figure ? `${format(figure.mean)}${fitSeeds.length > 1 ? ` ± ${percent(figure.sd)}` : ''}` : '';
  const blocks = [...new Set(rows.map(taskName))].map((task) => {
    const cells = rows
      .filter((row) => taskName(row) === task)
      .map(({ members, settings, accuracy, gain, unbalanced, ...traits }) => [
        joined([members.join(' + '), traitsOf(traits)]),
        Object.entries(settings)
          .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
          .join(' '),
        spread(accuracy, percent),
        spread(gain, signed),
        unbalanced === undefined ? undefined : percent(unbalanced),
      ]);
    return table([task, 'Settings', 'Accuracy, %', 'Gain', 'Unbalanced'], cells, 'll');
  });
  const seeds =
    fitSeeds.length > 1
      ? `The mean ± the standard deviation over the fit seeds ${fitSeeds.join(', ')}`
      : `Fit seed ${fitSeeds}`;
  return paragraphs([...blocks, wrap(`${seeds}, all on the same episodes.`)]);
}
