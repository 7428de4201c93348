// `--fast`: cheaper forms of an encoder, with fewer pixels, fewer layers and 8-bit weights, and the choice among them.
import {
  type Config,
  type EncoderConfig,
  InputError,
  type Layer,
  type PreprocessSteps,
  type Size,
} from '@fewfold/core';
import { chancesOf, SupportFolds, shortfall, unlessUnsupported } from '@fewfold/select';
import { isHubRepository, type OnnxEncoder, PRESETS } from '@fewfold/vision';
import { preferredOf } from './auto.js';
import type { FitOptions, ScorerSource, Support } from './fit.js';
import { classesOf, NamedLearner } from './learner.js';

interface Form {
  readonly entry: EncoderConfig;
  /** Of the image's sides and of the network's depth, the shares that are left. */
  readonly side: number;
  readonly depth: number;
  /** The share of the arithmetic that is left. It is counted and never timed, so a choice repeats. */
  readonly cost: number;
  /** How it differs, such as "168 pixels". */
  readonly changes: readonly string[];
}

const SIDES = [1, 7 / 8, 3 / 4, 5 / 8, 1 / 2];
/** With all layers. docs/speed.md has what this costs. */
const SAFE_SIDE = 3 / 4;
/** Products of 8-bit integers take about half as long as those of floats. */
const INT8_COST = 0.5;
/** A form may lower the chance of the right class by this much. */
const TOLERANCE = 0.02;
/** Fewer held-out photos cannot tell one form from another. */
const LEAST_HELD_OUT = 40;

/** The cheapest form that the folds find about as good as the best. */
export async function fastest(
  plain: ScorerSource,
  sourceOf: (config: Config) => Promise<ScorerSource>,
  support: Support,
  { scorer, groups }: FitOptions,
): Promise<ScorerSource> {
  const { config, fitted, fitSeed, reporter } = plain.scorers.host;
  const name = preferredOf(scorer, plain.scorers);
  const learnerOf = ({ scorers }: ScorerSource) => new NamedLearner(name, scorers, groups);
  const built = await learnerOf(plain).build(support, fitted);
  const [encoder] = (await built.scorer.encoders()) as OnnxEncoder[];
  const entry = encoder && config.encoders?.[encoder.name];
  const forms = entry && !encoder.batchStatistics ? await cheaperForms(encoder, entry) : [];
  const chancesIn = async (source: ScorerSource) => {
    const folds = new SupportFolds(classesOf(support), fitSeed, await groups());
    return chancesOf((await folds.scores(learnerOf(source))).scored);
  };

  let best = await chancesIn(plain);
  let chosen: { form: Form; source: ScorerSource; loss?: number } | undefined;
  const failed: Form[] = [];
  for (const form of forms) {
    const isHopeless = failed.some(({ side, depth }) => form.side <= side && form.depth <= depth);
    if (isHopeless || form.cost >= (chosen?.form.cost ?? 1)) continue;
    const encoders = { ...config.encoders, [encoder.name]: form.entry };
    const source = await sourceOf({ ...config, encoders });
    const runs = await canRun(source, encoder, form, name);
    if (runs && best.length < LEAST_HELD_OUT) {
      if (form.depth === 1) return { ...source, note: noteOn(form) };
      continue;
    }
    const chances = runs ? await chancesIn(source).finally(() => source.models.release()) : undefined;
    const gap = chances && shortfall(best, chances);
    // The safe form has the benefit of the doubt, and the others must show that they are as good.
    if (!gap || gap.mean > TOLERANCE + (form.cost >= forms[0].cost ? gap.error : 0)) failed.push(form);
    else chosen = { form, source, loss: gap.mean };
    if (gap && gap.mean < 0) best = chances;
  }
  if (chosen) return { ...chosen.source, note: noteOn(chosen.form, chosen.loss) };
  reporter.warn(`--fast found no cheaper form of the encoder that "${name}" can use as well.`);
  return plain;
}

/** Whether the graph takes this form, and the scorer what it gives. */
async function canRun(
  source: ScorerSource,
  whole: OnnxEncoder,
  { side }: Form,
  name: string,
): Promise<boolean> {
  try {
    const { plan } = (await source.models.encoder(whole.name)).inspection.feed;
    await source.scorers.get(name).catch(unlessUnsupported);
    return side === 1 || plan.height < whole.inspection.feed.plan.height;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function noteOn({ changes, cost }: Form, loss?: number): string {
  const listed = new Intl.ListFormat('en-GB').format(changes);
  const speed = (1 / cost).toFixed(1);
  const form = `--fast runs the encoder with ${listed}, which counts as ${speed} times as fast.`;
  if (loss === undefined)
    return `${form} There are too few photos to measure the cost, so that is the safe choice.`;
  const price = loss >= 0.001 ? `about ${(100 * loss).toFixed(1)} points` : 'nothing';
  return `${form} On folds of your photos, that cost ${price}.`;
}

/** The safe form first, and then the rest, the dearest first. A graph may still refuse another size. */
async function cheaperForms(encoder: OnnxEncoder, entry: EncoderConfig): Promise<Form[]> {
  const grids = (await encoder.layers()).filter(({ grid, depth }) => grid && depth?.[0]);
  const stops = [undefined, ...grids.slice(-3).filter(({ depth = [0, 0] }) => depth[0] < depth[1])];
  const { height } = encoder.inspection.feed.plan;
  // A transformer takes whole patches only.
  const step = height / (grids.find(({ kind }) => kind === 'tokens')?.grid?.[0] ?? height);
  const sides = SIDES.map((side) => (step * Math.round((side * height) / step)) / height);
  const forms = [...new Set(sides)].flatMap((side) => stops.map((stop) => formOf(entry, side, height, stop)));
  const isSafe = ({ side, depth }: Form) => side === sides[SIDES.indexOf(SAFE_SIDE)] && depth === 1;
  return forms
    .filter(({ cost }) => cost < 1)
    .sort((a, b) => Number(isSafe(b)) - Number(isSafe(a)) || b.cost - a.cost);
}

function formOf(entry: EncoderConfig, side: number, height: number, stop?: Layer): Form {
  const toInt8 = isHubRepository(entry.path) && !entry.path.endsWith(':int8');
  const [last, layers] = stop?.depth ?? [1, 1];
  return {
    entry: {
      ...entry,
      ...(toInt8 && { path: `${entry.path}:int8` }),
      ...(side < 1 && { preprocess: scaled(entry.preprocess ?? {}, side) }),
      ...(stop && { output: stop.name, pool: 'mean' }),
    },
    side,
    depth: last / layers,
    cost: side ** 2 * (last / layers) * (toInt8 ? INT8_COST : 1),
    changes: [
      side < 1 && `${Math.round(side * height)} pixels in place of ${height}`,
      stop && `only ${last} of its ${layers} layers`,
      toInt8 && '8-bit weights',
    ].filter((change) => typeof change === 'string'),
  };
}

function scaled(preprocess: string | PreprocessSteps, share: number): PreprocessSteps {
  const steps = typeof preprocess === 'string' ? { preset: preprocess } : preprocess;
  const { resize, crop, pad } = { ...PRESETS[steps.preset ?? ''], ...steps };
  const times = (length: number) => Math.round(share * length);
  const smaller = (size: Size): Size =>
    typeof size === 'number' ? times(size) : [times(size[0]), times(size[1])];
  if (steps.pad && pad) return { ...steps, pad: smaller(pad) };
  return { ...steps, ...(resize && { resize: smaller(resize) }), ...(crop && { crop: smaller(crop) }) };
}
