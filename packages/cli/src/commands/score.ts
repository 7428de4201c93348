import type { ScoreOptions, Scores } from '@fewfold/app';
import type { Command } from 'commander';
import { command, run, withData } from '../command.js';

export function scoreCommand(): Command {
  return withData(command('score', "print one scorer's raw scores on frozen episodes"))
    .requiredOption('--scorer <name>', 'the scorer')
    .requiredOption('--episodes-file <file>', 'the episodes')
    .action((flags: ScoreOptions) => run(flags, (api, options) => api.score(options), scoreLines));
}

function scoreLines({ scores, scoreKind, fusion }: Scores): string[] {
  const meaning = `${scoreKind}${fusion ? ` by ${fusion} fusion` : ''}`;
  return scores.flatMap((episode, i) => [
    `# episode ${i + 1}: ${meaning}, a row per query and a column per class`,
    ...episode.map((row) => row.map((score) => score.toPrecision(6)).join('\t')),
  ]);
}
