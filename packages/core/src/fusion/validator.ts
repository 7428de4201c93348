import { Trace } from '../container/fitted-state.js';
import { refusal } from '../container/guard.js';
import type { Host } from '../container/host.js';
import type { Provider } from '../container/registry.js';
import { embedAhead, type Scorer } from '../container/scorer.js';
import { imagesOf, labelsOf } from '../episodes/episodes.js';
import { type Block, blocksOf } from '../episodes/score-episodes.js';
import { type Validation, validationFor } from '../episodes/validation.js';
import { UnsupportedTaskError } from '../errors.js';
import type { Matrix } from '../numeric/matrix.js';
import { createRandom } from '../numeric/random.js';
import type { ValidationEpisode } from '../plugin.js';
import { memo, once } from '../system/memo.js';
import { pack, unpack } from '../system/pack.js';

const CHOICE = { name: 'choice made on val', version: 1 };

/** The validation episodes of one shape of task, and all that is chosen on them. A scorer runs them once at most. */
export class Validator {
  readonly #scores = new Map<Scorer, Promise<Matrix[]>>();
  #blocks?: readonly Block[];
  #expected: readonly Scorer[] = [];

  constructor(private readonly host: Host) {}

  /** The validation episodes, where `val` can give any. */
  readonly validation: () => Promise<Validation | undefined> = once(async () => {
    const { resources, task, fitSeed } = this.host;
    return validationFor(await resources.split('val'), task, fitSeed);
  });

  /** Should `val` be embedded for anyone, it is embedded for these too, while its images are decoded. */
  expect(scorers: readonly Scorer[]): void {
    this.#expected = scorers;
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
    rule?: Provider,
  ): Promise<T> {
    const { resources, fitted, task, fitSeed } = this.host;
    const names = scorers.map(({ name }) => name);
    const trace = new Trace(({ kind, name }) =>
      kind === 'split' ? resources.splitFingerprint(name) : scorers[names.indexOf(name)].fingerprint(),
    );
    const fit = async (): Promise<Uint8Array> => {
      trace.add({ kind: 'split', name: 'val' });
      for (const name of names) trace.add({ kind: 'scorer', name });
      return pack(CHOICE, await choose());
    };
    const identity = [key, version, names, task, fitSeed];
    const family = (await Promise.all(scorers.map((scorer) => scorer.family()))).flat();
    const volatile = rule?.builtIn === false || family.some(({ provider }) => !provider.builtIn);
    return unpack(CHOICE, await fitted({ label: `${names.join()}/${key}`, identity, trace, volatile, fit }));
  }

  /** The members' scores on every validation episode. `user` is what needs them, for the message. */
  async scores(members: readonly Scorer[], user: string): Promise<ValidationEpisode[]> {
    const validation = await this.validation();
    if (!validation) {
      throw new UnsupportedTaskError(
        `${user} is fitted on validation classes, and the data has no "val" split with two classes of more ` +
          `than ${this.host.task.shot} images. Add one, or use the "mean" rule.`,
      );
    }
    const { way, shot, query } = validation.shape;
    for (const { name, model } of members) {
      const reason = refusal(model.traits ?? {}, new Array(way).fill(shot), way * query);
      if (reason) {
        throw new UnsupportedTaskError(
          `${user} is fitted on "val", which is too small for the episodes of scorer "${name}": ${reason}`,
        );
      }
    }
    const fresh = members.filter((member) => !this.#scores.has(member));
    if (fresh.length > 0) await embedAhead([...fresh, ...this.#expected], imagesOf(validation.episodes));
    const scores: Matrix[][] = [];
    for (const member of members)
      scores.push(await memo(this.#scores, member, () => this.#score(member, validation)));
    return validation.episodes.map(({ queries }, episode) => ({
      members: members.map(({ model }, m) => ({ kind: model.scoreKind, scores: scores[m][episode] })),
      labels: labelsOf(queries),
    }));
  }

  async #score({ name, model }: Scorer, { episodes }: Validation): Promise<Matrix[]> {
    const { reporter, fitSeed } = this.host;
    // The blocks are kept, so that an ensemble finds its members' scores in them.
    this.#blocks ??= [...blocksOf(episodes, createRandom(fitSeed, 'query order'))];
    const progress = reporter.progress(`${name}: validation episodes`, episodes.length);
    const scores: Matrix[] = [];
    try {
      for (const block of this.#blocks) {
        scores.push(...(await block.score(model)));
        progress.advance(block.episodes.length);
      }
    } finally {
      progress.finish();
    }
    return scores;
  }
}
