import type { Registry } from '../container/registry.js';
import type { Fusion, Scorer } from '../container/scorer.js';
import type { ScoringModel, Traits } from '../contracts.js';
import { scoreOnce } from '../episodes/score-episodes.js';
import type { GraphValue } from '../graph-writer.js';
import type { Matrix } from '../numeric/matrix.js';
import type { FusionRule, MemberScores } from '../plugin.js';
import { checkedRule } from './checked-rule.js';
import type { Validator } from './validator.js';

export interface Ensemble extends ScoringModel {
  readonly fusion: Fusion;
}

/** The one way in which members are combined: for measuring, predicting and shipping alike. */
export class Ensembler {
  constructor(
    private readonly registry: Registry,
    private readonly validator: Validator,
    /** The default rule, where there is a `val` to fit it on. */
    private readonly usualRule: string,
  ) {}

  /** The baseline is the first member. With no rule and no `val`, the rule is `mean`. */
  async combine(members: readonly Scorer[], rule?: string): Promise<Ensemble> {
    const fusion = await this.#fit(members, rule);
    const models = members.map(({ model }) => model);
    return ensembleOf(models, fusion, checkedRule(fusion.name, this.registry.fusionRule(fusion.name)));
  }

  async #fit(members: readonly Scorer[], asked?: string): Promise<Fusion> {
    const { validator } = this;
    const name = asked ?? this.usualRule;
    const { value: rule, provider } = this.registry.fusionRule(name);
    if (!rule.fit) return { name, parameters: [] };
    const fitOnVal = async (): Promise<Fusion> => {
      if (asked === undefined && !(await validator.validation())) return { name: 'mean', parameters: [] };
      const episodes = await validator.scores(members, `the fusion rule "${name}"`);
      return { name, parameters: checkedRule(name, { value: rule, provider }).fit?.(episodes) ?? [] };
    };
    const key = `fusion/${asked ?? 'default'}`;
    return validator.remember(key, provider.fingerprint, members, fitOnVal, provider);
  }
}

/** Every member gets the same support and the same queries. Anything else would leak the answer's position. */
export function ensembleOf(members: readonly ScoringModel[], fusion: Fusion, rule: FusionRule): Ensemble {
  const fuse = (all: readonly Matrix[]): Matrix =>
    rule.fuse(
      all.map((scores, m) => ({ kind: members[m].scoreKind, scores })),
      fusion.parameters,
    );
  return {
    fusion,
    scoreKind: 'probabilities',
    traits: combinedTraits(members),
    async adapt(support) {
      const classifiers = await Promise.all(members.map((member) => member.adapt(support)));
      return {
        score: async (queries) => fuse(await Promise.all(classifiers.map((each) => each.score(queries)))),
        async toGraph(graph) {
          const scores: MemberScores<GraphValue>[] = [];
          for (const [m, each] of classifiers.entries())
            scores.push({ kind: members[m].scoreKind, scores: (await each.toGraph?.(graph)) as GraphValue });
          return rule.toGraph?.(graph, scores, fusion.parameters) as GraphValue;
        },
      };
    },
    async scoreTasks(tasks) {
      const scores: Matrix[][] = [];
      for (const member of members) scores.push(await scoreOnce(member, tasks));
      return tasks.map((_, task) => fuse(scores.map((ofMember) => ofMember[task])));
    },
  };
}

function combinedTraits(members: readonly ScoringModel[]): Traits {
  const declared = members.flatMap(({ traits = {} }) => Object.entries(traits));
  return Object.fromEntries(declared.filter(([, value]) => value));
}
