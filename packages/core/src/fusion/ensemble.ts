import type { ScoringModel, Traits } from '../contracts.js';
import { scoreTasks } from '../episodes/score-episodes.js';
import type { Matrix } from '../numeric/matrix.js';
import type { FusionRule, OptionsSchema } from '../plugin.js';

export interface EnsembleOptions {
  readonly members: readonly string[];
  readonly fusion?: string;
}

export const ensembleOptions: OptionsSchema = {
  required: ['members'],
  properties: {
    members: {
      type: 'array',
      items: { type: 'string' },
      minItems: 1,
      description: 'The scorers to fuse, the baseline first.',
    },
    fusion: {
      type: 'string',
      description: 'A fusion rule. Default: calibrated where there is a val split, else mean.',
    },
  },
};

/** A fusion rule with its parameters fitted. */
export interface Fusion {
  readonly name: string;
  readonly parameters: readonly number[];
  /** The members' scores on one episode, in their order, to probabilities. */
  fuse(scores: readonly Matrix[]): Matrix;
}

export function bindFusion(
  name: string,
  rule: FusionRule,
  members: readonly ScoringModel[],
  parameters: readonly number[],
): Fusion {
  const kinds = members.map(({ scoreKind }) => scoreKind);
  return {
    name,
    parameters,
    fuse: (all) =>
      rule.fuse(
        all.map((scores, m) => ({ kind: kinds[m], scores })),
        parameters,
      ),
  };
}

/** Every member gets the same support and the same queries. Anything else would leak the answer's position. */
export function ensemble(members: readonly ScoringModel[], fusion: Fusion): ScoringModel {
  return {
    scoreKind: 'probabilities',
    traits: combinedTraits(members),
    async adapt(support) {
      const classifiers = await Promise.all(members.map((member) => member.adapt(support)));
      return {
        score: async (queries) =>
          fusion.fuse(await Promise.all(classifiers.map((each) => each.score(queries)))),
      };
    },
    async scoreTasks(tasks) {
      const scores: Matrix[][] = [];
      for (const member of members) scores.push(await scoreTasks(member, tasks));
      return tasks.map((_, task) => fusion.fuse(scores.map((ofMember) => ofMember[task])));
    },
  };
}

function combinedTraits(members: readonly ScoringModel[]): Traits {
  return Object.fromEntries(
    members.flatMap(({ traits = {} }) => Object.entries(traits).filter(([, value]) => value)),
  );
}
