import type { Trace } from '../container/fitted-state.js';
import { refusal } from '../container/guard.js';
import type { Provided, Provider } from '../container/registry.js';
import type { Scorer, Scorers } from '../container/scorers.js';
import { imagesOf, labelsOf } from '../episodes/episodes.js';
import { scoreEpisodes } from '../episodes/score-episodes.js';
import { type Validation, validationFor } from '../episodes/validation.js';
import { InputError, messageOf, UnsupportedTaskError } from '../errors.js';
import type { Matrix } from '../numeric/matrix.js';
import { createRandom } from '../numeric/random.js';
import type { FusionRule, ValidationEpisode } from '../plugin.js';
import { memo, once } from '../system/memo.js';
import { pack, unpack } from '../system/pack.js';
import { bindFusion, type Fusion } from './ensemble.js';

const CHOICE = { name: 'choice made on val', version: 1 };

/** Everything that is fitted on `val` for one shape of task. A scorer runs those episodes once at most. */
export class FusionFitter {
  readonly #scores = new Map<Scorer, Promise<Matrix[]>>();

  constructor(private readonly scorers: Scorers) {}

  /** The validation episodes, where `val` can give any. */
  readonly validation: () => Promise<Validation | undefined> = once(async () => {
    const { host, task } = this.scorers;
    return validationFor(await host.resources.split('val'), task, host.fitSeed);
  });

  /** Fits a rule for these members. With no name it is `calibrated` where there is a `val`, else `mean`. */
  async fit(members: readonly Scorer[], name?: string, trace?: Trace): Promise<Fusion> {
    const { registry } = this.scorers.host;
    const { value: asked, provider } = registry.fusionRule(name ?? 'calibrated');
    const fitOnVal = async (): Promise<{ name: string; parameters: number[] }> => {
      if (name === undefined && !(await this.validation())) return { name: 'mean', parameters: [] };
      const chosen = name ?? 'calibrated';
      const episodes = await this.episodes(members, `the fusion rule "${chosen}"`);
      return { name: chosen, parameters: checkedRule(chosen, registry.fusionRule(chosen)).fit(episodes) };
    };
    const fitted = asked.fit
      ? await this.choose(`fusion/${name ?? 'default'}`, provider.fingerprint, members, fitOnVal, {
          trace,
          rule: provider,
        })
      : { name: name as string, parameters: [] };
    const models = members.map(({ model }) => model);
    return bindFusion(
      fitted.name,
      checkedRule(fitted.name, registry.fusionRule(fitted.name)),
      models,
      fitted.parameters,
    );
  }

  /**
   * Stores a choice that rests on these scorers and on `val`, as their own fitted state is stored. One that rests
   * on a third party's code is made again in each run: no hash covers what that code imports or closes over.
   */
  async choose<T>(
    key: string,
    version: string,
    scorers: readonly Scorer[],
    choose: () => Promise<T>,
    { trace = this.scorers.newTrace(), rule }: { trace?: Trace; rule?: Provider } = {},
  ): Promise<T> {
    const { host, task } = this.scorers;
    const names = scorers.map(({ name }) => name);
    const fit = async (): Promise<Uint8Array> => {
      trace.add({ kind: 'split', name: 'val' });
      for (const name of names) trace.add({ kind: 'scorer', name });
      return pack(CHOICE, await choose());
    };
    const identity = [key, version, names, task, host.fitSeed];
    const family = (await Promise.all(scorers.map((scorer) => this.scorers.family(scorer)))).flat();
    const volatile = rule?.builtIn === false || family.some(({ provider }) => !provider.builtIn);
    const label = `${names.join()}/${key}`;
    return unpack(CHOICE, await host.fitted({ label, identity, trace, volatile, fit }));
  }

  /** The members' scores on every validation episode. `user` is what needs them, for the message. */
  async episodes(members: readonly Scorer[], user: string): Promise<ValidationEpisode[]> {
    const validation = await this.validation();
    if (!validation) {
      throw new UnsupportedTaskError(
        `${user} is fitted on validation classes, and the data has no "val" split with two classes of more ` +
          `than ${this.scorers.task.shot} images. Add one, or use the "mean" rule.`,
      );
    }
    const { way, shot, query } = validation.shape;
    const scores: Matrix[][] = [];
    for (const member of members) {
      const reason = refusal(member.model.traits ?? {}, new Array(way).fill(shot), way * query);
      if (reason) {
        throw new UnsupportedTaskError(
          `${user} is fitted on "val", which is too small for the episodes of scorer "${member.name}": ${reason}`,
        );
      }
      scores.push(await memo(this.#scores, member, () => this.#score(member, validation)));
    }
    return validation.episodes.map(({ queries }, episode) => ({
      members: members.map(({ model }, m) => ({ kind: model.scoreKind, scores: scores[m][episode] })),
      labels: labelsOf(queries),
    }));
  }

  async #score(scorer: Scorer, { episodes }: Validation): Promise<Matrix[]> {
    const { reporter, fitSeed } = this.scorers.host;
    await this.scorers.prepare([scorer], imagesOf(episodes));
    const progress = reporter.progress(`${scorer.name}: validation episodes`, episodes.length);
    const scores: Matrix[] = [];
    try {
      for await (const block of scoreEpisodes(
        [scorer.model],
        episodes,
        createRandom(fitSeed, 'query order'),
      )) {
        for (const scored of block) scores.push(scored.scores[0]);
        progress.advance(block.length);
      }
    } finally {
      progress.finish();
    }
    return scores;
  }
}

/** A third party's rule is held to its contract, and named when it fails. */
function checkedRule(name: string, { value: rule, provider }: Provided<FusionRule>): Required<FusionRule> {
  const attempt = <T>(work: () => T, isSound: (result: T) => boolean, contract: string): T => {
    if (provider.builtIn) return work();
    try {
      const result = work();
      if (isSound(result)) return result;
      throw new Error(contract);
    } catch (cause) {
      throw new InputError(
        `fusion rule "${name}" of plug-in "${provider.plugin.name}": ${messageOf(cause)}`,
        { cause },
      );
    }
  };
  return {
    fit: (episodes) =>
      attempt(
        () => rule.fit?.(episodes) ?? [],
        (parameters) => Array.isArray(parameters) && parameters.every(Number.isFinite),
        '"fit" must return an array of finite numbers.',
      ),
    fuse: (members, parameters) =>
      attempt(
        () => rule.fuse(members, parameters),
        (fused) =>
          fused?.cols === members[0].scores.cols &&
          fused.data?.length === members[0].scores.data.length &&
          fused.data.every(Number.isFinite),
        '"fuse" must return a matrix of finite numbers, shaped like those of the members.',
      ),
  };
}
