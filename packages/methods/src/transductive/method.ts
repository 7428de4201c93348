// What the transductive methods share. Each labels a batch of queries together, as a pure function of embeddings.
import {
  argmax,
  type Matrix,
  pack,
  type ScoreKind,
  type ScorerType,
  type SupportSet,
  trainMean,
  UnsupportedTaskError,
  unit,
  unpack,
  type Vector,
} from '@fewfold/core/toolkit';
import { choose } from '@fewfold/select/toolkit';
import { at, type IndexedEpisode, indexed } from '../indexed.js';
import * as option from '../options.js';

export interface Batch {
  readonly support: SupportSet;
  readonly shots: readonly Vector[];
  readonly queries: readonly Vector[];
}

type Numbers = Readonly<Record<string, number>>;
type Run = (batch: Batch, chosen: Numbers) => Matrix;
type Normalize = 'none' | 'unit' | 'centred';

export interface Arithmetic<Settings extends Numbers> {
  /** What is done to each embedding first. `centred` takes off the train mean, and scales to unit length. */
  readonly normalize: Normalize;
  readonly scoreKind: ScoreKind;
  defaults(shot: number): Settings;
  /** [queries, way] */
  run(batch: Batch, settings: Settings): Matrix;
}

export interface Method<Settings extends Numbers> {
  /** The JSON Schema of each setting. */
  readonly settings: Record<keyof Settings, object>;
  /** The values that `tune` tries. */
  readonly grid: Partial<Record<keyof Settings, readonly number[]>>;
  readonly authors: Arithmetic<Settings>;
  readonly easyfsl?: Arithmetic<Settings>;
}

export interface Options {
  readonly encoder: string;
  readonly variant: 'authors' | 'easyfsl';
  readonly normalize?: Normalize;
  readonly tune: boolean;
}

const TUNED = { name: 'tuned settings', version: 1 };
const TUNING_EPISODES = 200;

export function transductiveType<Settings extends Numbers>(method: Method<Settings>): ScorerType<Options> {
  return {
    role: 'plugin',
    options: {
      required: ['encoder'],
      properties: {
        encoder: option.encoder,
        variant: {
          enum: ['authors', ...(method.easyfsl ? ['easyfsl'] : [])],
          default: 'authors',
          description: 'Whose arithmetic and defaults to use.',
        },
        normalize: {
          enum: ['none', 'unit', 'centred'],
          description: "What is done to each embedding first. Default: the variant's.",
        },
        tune: {
          type: 'boolean',
          default: false,
          description: 'Choose the free settings that are not given on val.',
        },
        ...method.settings,
      },
    },
    variants: { tuned: { tune: true }, ...(method.easyfsl && { easyfsl: { variant: 'easyfsl' } }) },
    async create({ encoder: name, variant, normalize: asked, tune, ...given }, context) {
      const arithmetic = method[variant] as Arithmetic<Settings>;
      const normalize = asked ?? arithmetic.normalize;
      const encoder = await context.encoder(name);
      const centre = normalize === 'centred' ? await trainMean(encoder, context) : undefined;
      // A benchmark meets each image in many episodes, and encoders lend the same vector each time.
      const units = new WeakMap<Vector, Vector>();
      const embed = async (images: SupportSet['images']): Promise<Vector[]> => {
        const embeddings = await encoder.borrow(images);
        if (normalize === 'none') return embeddings;
        return embeddings.map(
          (each) => units.get(each) ?? (units.set(each, unit(each, centre)).get(each) as Vector),
        );
      };
      const run: Run = (batch, chosen) => {
        const shot = Math.round(batch.shots.length / batch.support.way);
        return arithmetic.run(batch, { ...arithmetic.defaults(shot), ...chosen, ...given });
      };

      const tuneOnVal = async (): Promise<Uint8Array> => {
        const val = await context.validation();
        if (!val)
          throw new UnsupportedTaskError(
            '"tune" chooses on validation classes, and the data has no "val" split.',
          );
        const { images, episodes } = indexed(val.slice(0, TUNING_EPISODES));
        const free = Object.entries(method.grid).filter(([key]) => !(key in given));
        return pack(TUNED, await bestSettings(free, run, episodes, await embed(images)));
      };
      const chosen = tune ? unpack<Numbers>(TUNED, await context.fitted('tuned/1', tuneOnVal)) : {};
      const values = Object.entries(chosen).map(([key, value]) => `"${key}" ${value}`);
      return {
        scoreKind: arithmetic.scoreKind,
        traits: { transductive: true },
        ...(tune && {
          choices: [values.length > 0 ? `It takes ${values.join(' and ')}.` : 'No other setting did better.'],
        }),
        async adapt(support) {
          const shots = await embed(support.images);
          return { score: async (queries) => run({ support, shots, queries: await embed(queries) }, chosen) };
        },
      };
    },
  };
}

/** Tries one setting at a time. A default stays unless a value beats it. */
async function bestSettings(
  grid: readonly [string, readonly number[] | undefined][],
  run: Run,
  episodes: readonly IndexedEpisode[],
  vectors: readonly Vector[],
): Promise<Numbers> {
  const countWrong = (chosen: Numbers): number =>
    episodes.reduce((sum, { support, shots, queries, labels }) => {
      const scores = run({ support, shots: at(vectors, shots), queries: at(vectors, queries) }, chosen);
      return sum + labels.filter((label, row) => argmax(scores, row) !== label).length;
    }, 0);
  let best: Numbers = {};
  for (const [key, values = []] of grid)
    best = await choose([best, ...values.map((value) => ({ ...best, [key]: value }))], countWrong);
  return best;
}
