import {
  type Block,
  blocksOf,
  createRandom,
  embedAhead,
  type Host,
  imagesOf,
  memo,
  once,
  type Provider,
  pack,
  refusal,
  type Scorer,
  type Split,
  sampleEpisodes,
  type TaskShape,
  Trace,
  UnsupportedTaskError,
  unpack,
  type Validation,
  type ValidationEpisode,
  type Validator,
} from '@fewfold/core';
import { apart } from './folds.js';
import { scoreHeldOut } from './held-out.js';

const CHOICE = { name: 'choice made on val', version: 1 };
/** About this many queries fix a handful of weights to well within the noise of a test run. */
const QUERIES = 40_000;

/** Chooses on episodes of the `val` classes. A scorer runs them once at most. */
export class ValSplit implements Validator {
  readonly #scores = new Map<Scorer, Promise<ValidationEpisode[]>>();
  #blocks?: readonly Block[];
  #expected: readonly Scorer[] = [];

  constructor(private readonly host: Host) {}

  readonly validation: () => Promise<Validation | undefined> = once(async () => {
    const { resources, task, fitSeed } = this.host;
    return validationFor(await resources.split('val'), task, fitSeed);
  });

  expect(scorers: readonly Scorer[]): void {
    this.#expected = scorers;
  }

  /** A choice that rests on a third party's code is made in each run: no hash covers what that code imports. */
  async remember<T>(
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
    const volatile = rule?.builtIn === false || family.some(({ plugin }) => plugin !== undefined);
    return unpack(CHOICE, await fitted({ label: `${names.join()}/${key}`, identity, trace, volatile, fit }));
  }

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
    const scored: ValidationEpisode[][] = [];
    for (const member of members)
      scored.push(await memo(this.#scores, member, () => this.#score(member, validation)));
    return scored[0].map(({ labels }, episode) => ({
      members: scored.map((own) => own[episode].members[0]),
      labels,
    }));
  }

  #score({ name, model }: Scorer, { episodes }: Validation): Promise<ValidationEpisode[]> {
    const { reporter, fitSeed } = this.host;
    // The blocks are kept, so that an ensemble finds its members' scores in them.
    this.#blocks ??= [...blocksOf(episodes, createRandom(fitSeed, 'query order'))];
    const progress = reporter.progress(`${name}: validation episodes`, episodes.length);
    return scoreHeldOut(model, this.#blocks, progress);
  }
}

/** Episodes of the task's shape, or the nearest that `val` can give: first fewer queries, then a lower way. */
export function validationFor(
  val: Split | undefined,
  task: TaskShape,
  fitSeed: number,
): Validation | undefined {
  const sizes = (val ?? []).map(({ images }) => images.length).sort((a, b) => b - a);
  const way = Math.min(task.way, sizes.filter((size) => size > task.shot).length);
  if (!val || way < 2) return undefined;
  // Frozen episodes may have a median of no queries.
  const query = Math.min(Math.max(1, task.query), sizes[way - 1] - task.shot);
  const shape = { ...task, way, query };
  const split = val.filter(({ images }) => images.length >= shape.shot + shape.query);
  const count =
    task.validationEpisodes ?? Math.min(1000, Math.max(100, Math.ceil(QUERIES / (way * shape.query))));
  const episodes = [...sampleEpisodes(split, shape, count, createRandom(fitSeed, 'validation'))];
  return { split, shape, episodes: episodes.map((each) => apart(each)) };
}
