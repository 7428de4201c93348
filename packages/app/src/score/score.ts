import {
  createRandom,
  type Episode,
  embedAhead,
  forEachScored,
  type ScoreKind,
  toArrays,
} from '@fewfold/core';
import { frozenEpisodes, groupByShape } from '../compare/episode-sets.js';
import { optionsChecker } from '../options/check-options.js';
import { COMMON, type CommandResult, type CommonOptions } from '../options/common.js';
import { text } from '../options/rules.js';
import { openWorkspace } from '../workspace/workspace.js';

export interface ScoreOptions extends CommonOptions {
  readonly scorer: string;
  readonly episodesFile: string;
}

const checkOptions = optionsChecker<ScoreOptions>('score', { ...COMMON, scorer: text, episodesFile: text }, [
  'scorer',
  'episodesFile',
]);

export interface Scores extends CommandResult {
  readonly scoreKind: ScoreKind;
  /** The rule that an ensemble used. */
  readonly fusion?: string;
  /** [episode][query, class by class in the file's order][class] */
  readonly scores: readonly number[][][];
}

/** One scorer's raw scores on frozen episodes. */
export async function score(given: ScoreOptions): Promise<Scores> {
  const options = checkOptions(given);
  const workspace = await openWorkspace(options);
  const { reporter, seed } = workspace;
  const episodes = await frozenEpisodes(workspace, options.episodesFile);
  const scores = new Map<Episode, number[][]>();
  let meaning: Pick<Scores, 'scoreKind' | 'fusion'> = { scoreKind: 'logits' };
  for (const set of groupByShape(episodes)) {
    const scorers = workspace.scorers(set.shape);
    const scorer = await scorers.get(options.scorer);
    meaning = { scoreKind: scorer.model.scoreKind, ...(scorer.fusion && { fusion: scorer.fusion.name }) };
    await embedAhead([scorer], set.images());
    await workspace.data.warnOfCopies(set.images(), set.shape.way);
    const progress = reporter.progress('episodes', set.count);
    await forEachScored([scorer.model], set, createRandom(seed, 'query order'), progress, (scored) =>
      scores.set(scored.episode, toArrays(scored.scores[0])),
    );
  }
  return {
    version: 1,
    ...meaning,
    scores: episodes.map((episode) => scores.get(episode) ?? []),
    warnings: reporter.warnings,
  };
}
