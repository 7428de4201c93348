import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import {
  createRandom,
  type ImageRef,
  InputError,
  type ScoreKind,
  type Scorer,
  type Scorers,
  silentReporter,
  writeAtomically,
} from '@fewfold/core';
import { imageFromFile, imageFromRaster, openDataset, type Raster, sourceOf } from '@fewfold/datasets';
import {
  type AttentionMap,
  attention,
  drawFigure,
  type Figure,
  type LimeMap,
  lime,
  type VariantScorer,
  workingImage,
} from '@fewfold/report';
import { type DecodeOptions, decodeImage, type PixelPlan } from '@fewfold/vision';
import { plansOf } from '../check/preview.js';
import { optionsChecker, warnOfIdle } from '../options/check-options.js';
import { COMMON, type CommandResult, type CommonOptions, listOf } from '../options/common.js';
import { count, names, type OptionsOf, oneOf, type Rule, text, texts } from '../options/rules.js';
import { imagesIn } from '../workspace/data.js';
import { checkOutputs } from '../workspace/output-paths.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { PAIR_TASK, type Pair, pairScorer, requireResponse, scorePairs } from './pair-score.js';

const EXPLAIN = {
  /** Two image files. The first is the support image, and the second the query. */
  images: texts as Rule<readonly [string, string]>,
  scorer: names,
  /** Default `attention`. */
  method: oneOf('attention', 'lime'),
  /** Variants of each image that LIME scores. Default 1000. Its regression needs more than it has superpixels. */
  samples: count(200, 1_000_000),
  /** Draws the explanation in this file, a .png or an .svg. */
  out: text,
};

export interface ExplainOptions extends CommonOptions, OptionsOf<typeof EXPLAIN, 'images' | 'scorer'> {}

const checkOptions = optionsChecker<ExplainOptions>('explain', { ...COMMON, ...EXPLAIN }, [
  'images',
  'scorer',
]);

export interface Explanation extends CommandResult {
  readonly method: 'attention' | 'lime';
  readonly images: readonly [string, string];
  readonly scorers: Readonly<Record<string, ExplainedScore>>;
}

export interface ExplainedScore {
  readonly scoreKind: ScoreKind;
  readonly score: number;
  /** One for each image, in the units of the score. */
  readonly maps: readonly (AttentionMap | LimeMap)[];
}

type Method = (image: Raster, variantScorer: VariantScorer) => Promise<AttentionMap | LimeMap>;

/** Finds the parts of two images that each scorer's score of the pair rests on. */
export async function explain(given: ExplainOptions): Promise<Explanation> {
  const options = checkOptions(given);
  const { images: files, method = 'attention', out } = options;
  const workspace = await openWorkspace(options);
  const weigh = methodOf(options, workspace.seed);
  if (method === 'attention') warnOfIdle(options, ['seed'], 'on the method attention');
  const format = out === undefined ? undefined : formatOf(out);
  if (files.length !== 2) throw new InputError(`explain takes two images, not ${files.length}.`);
  // An earlier picture looks like any other image, so only the dataset can say whether it is one of its own.
  const listed = out && existsSync(out) ? await imagesOfData(workspace) : [];
  const read = [...files.map((file) => imageFromFile(file)), ...listed].map(sourceOf);
  const paths = read.flatMap((source) => (source.kind === 'file' ? source.path : []));
  checkOutputs({ '--out': out }, [...workspace.inputs, ...paths], /\.png$/i);
  const scorers = workspace.scorers(PAIR_TASK);
  const names = listOf(options.scorer).map((name) => scorers.recipe(name).name);
  if (names.length === 0) throw new InputError('name at least one scorer with --scorer.');

  const subjects: [Scorer, Pair<Raster>][] = [];
  let range: PixelPlan['range'];
  for (const name of names) {
    const scorer = await pairScorer(scorers, name);
    const plans = [...(await plansOf(workspace, scorer)).values()];
    const images = await workingPair(files, plans, plans[0]);
    await requireResponse(scorer, images, scorers);
    subjects.push([scorer, images]);
    range ??= plans[0]?.range;
  }
  const originals = (await workingPair(files, [], { range })).map((image, i) => ({ name: files[i], image }));
  const columns: (Figure['columns'][number] & ExplainedScore)[] = [];
  for (const [scorer, images] of subjects) {
    const explained = await explainScore(scorers, scorer, { files, images }, weigh);
    columns.push({ scorer: scorer.name, images, ...explained });
  }
  if (out && format) writeAtomically(out, await drawFigure({ method, originals, columns }, format));
  return {
    version: 1,
    method,
    images: files,
    scorers: Object.fromEntries(columns.map(({ scorer, images: _, ...explained }) => [scorer, explained])),
    warnings: workspace.reporter.warnings,
  };
}

function methodOf({ method, samples }: ExplainOptions, seed: number): Method {
  if (method === 'lime') {
    return (image, scorer) => lime(image, scorer, samples ?? 1000, createRandom(seed, 'lime'));
  }
  if (samples !== undefined)
    throw new InputError('--samples is for --method lime. Add that, or leave it out.');
  return attention;
}

function formatOf(out: string): 'png' | 'svg' {
  const ending = extname(out).slice(1).toLowerCase();
  if (ending === 'png' || ending === 'svg') return ending;
  throw new InputError(`--out must end in .png or .svg, and "${out}" does not.`);
}

/** A dataset that cannot be opened has none. If a scorer needs it, that is reported then. */
async function imagesOfData({ data: { source } }: Workspace): Promise<ImageRef[]> {
  const dataset = source && (await openDataset(source, silentReporter).catch(() => undefined));
  const splits = dataset ? [dataset.train, dataset.val, dataset.test, dataset.unsplit] : [];
  return splits.flatMap(imagesIn);
}

async function workingPair(
  files: Pair<string>,
  plans: readonly PixelPlan[],
  decoding?: DecodeOptions,
): Promise<Pair<Raster>> {
  const load = async (file: string) =>
    workingImage(await decodeImage(sourceOf(imageFromFile(file)), decoding), plans);
  return [await load(files[0]), await load(files[1])];
}

async function explainScore(
  scorers: Scorers,
  scorer: Scorer,
  { files, images }: { files: Pair<string>; images: Pair<Raster> },
  weigh: Method,
): Promise<ExplainedScore> {
  const [a, b] = images.map((image, i) => imageFromRaster(image, files[i]));
  const original: Pair = [imageFromFile(files[0]), imageFromFile(files[1])];
  const [score, workingScore] = await scorePairs(scorer, [original, [a, b]]);
  const maps: ExplainedScore['maps'][number][] = [];
  for (const [side, image] of images.entries()) {
    const variantScorer = (variants: readonly Raster[]): Promise<number[]> => {
      const refs = variants.map((variant) => imageFromRaster(variant, `${files[side]} (partly hidden)`));
      const pairs = refs.map((ref): Pair => (side === 0 ? [ref, b] : [a, ref]));
      return scorePairs(scorer, pairs);
    };
    const progress = (total: number) =>
      scorers.host.reporter.progress(`${scorer.name}: ${files[side]}`, total);
    maps.push(await weigh(image, { score: variantScorer, progress }));
  }
  const largest = Math.max(...maps.flatMap(({ weights }) => weights.flat().map(Math.abs)));
  if (Math.abs(score - workingScore) > largest / 2 + 1e-4 * Math.abs(score)) {
    scorers.host.reporter.warn(
      `scorer "${scorer.name}" gives the images ${score.toPrecision(3)}, but ${workingScore.toPrecision(3)} at the ` +
        'smaller size that they were explained at, so its map may mislead.',
    );
  }
  return { scoreKind: scorer.model.scoreKind, score, maps };
}
