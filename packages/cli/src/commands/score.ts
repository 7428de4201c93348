import type { ScoreOptions, Scores } from '@fewfold/app';
import { command, type Subcommand } from '../command.js';

export function scoreCommand(): Subcommand {
  return command('score', "print one scorer's raw scores on frozen episodes")
    .withData()
    .requiredOption('--scorer <name>', 'the scorer')
    .requiredOption('--episodes-file <file>', 'the episodes')
    .runs(
      (api, options: ScoreOptions) => api.score(options),
      (result) => scoreLines(result).join('\n'),
    );
}

function scoreLines({ scores, scoreKind, fusion }: Scores): string[] {
  const meaning = `${scoreKind}${fusion ? ` by ${fusion} fusion` : ''}`;
  return scores.flatMap((episode, i) => [
    `# episode ${i + 1}: ${meaning}, a row per query and a column per class`,
    ...episode.map((row) => row.map((score) => score.toPrecision(6)).join('\t')),
  ]);
}
