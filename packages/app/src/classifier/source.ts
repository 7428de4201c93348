// Where a support set's scorer comes from: the configuration as it is, or with `fast` a cheaper form of its encoder.
import { type Config, InputError, memo, type TaskShape } from '@fewfold/core';
import { chancesOf, SupportFolds, shortfall, unlessUnsupported } from '@fewfold/select';
import type { OnnxEncoder } from '@fewfold/vision';
import type { Workspace } from '../workspace/workspace.js';
import { preferredOf } from './auto.js';
import type { FitOptions, ScorerSource, Support } from './fit.js';
import { cheaperForms, type Form } from './forms.js';
import { classesOf, NamedLearner } from './learner.js';

/** A form may lower the chance of the right class by this much. */
const TOLERANCE = 0.02;
/** Fewer held-out photos cannot tell one form from another. */
const LEAST_HELD_OUT = 40;

/** Gives the workspace's own source, or that of a changed configuration. Each is opened once. */
type Sources = (config?: Config) => Promise<ScorerSource>;

export function sourcesOf(workspace: Workspace, task: TaskShape, forBundle = false): Sources {
  const opened = new Map<string, Promise<ScorerSource>>();
  const open: Sources = async (config) => {
    const { scorers, models } = config ? await workspace.composeAnew(config) : workspace;
    const anew = () => open(config ?? workspace.config);
    return { scorers: scorers(task), models, ...(forBundle && { anew }) };
  };
  return (config) => memo(opened, JSON.stringify(config), () => open(config));
}

/** The cheapest form that the folds find about as good as the best. */
export async function fastest(
  { config, fitted, fitSeed, reporter }: Workspace,
  sources: Sources,
  support: Support,
  { scorer, groups }: FitOptions,
): Promise<ScorerSource> {
  const plain = await sources();
  const name = preferredOf(scorer, plain.scorers);
  const learnerOf = ({ scorers }: ScorerSource) => new NamedLearner(name, scorers, groups);
  const together = await groups();
  const built = await learnerOf(plain).build(support, fitted);
  const [encoder] = (await built.scorer.encoders()) as OnnxEncoder[];
  const entry = encoder && config.encoders?.[encoder.name];
  const forms = entry && !encoder.batchStatistics ? await cheaperForms(encoder, entry) : [];
  const chancesIn = async (source: ScorerSource) => {
    const folds = new SupportFolds(classesOf(support), fitSeed, together);
    return chancesOf((await folds.scores(learnerOf(source))).scored);
  };

  let best = await chancesIn(plain);
  let chosen: { form: Form; source: ScorerSource; loss?: number } | undefined;
  const failed: Form[] = [];
  for (const form of forms) {
    const isHopeless = failed.some(({ side, depth }) => form.side <= side && form.depth <= depth);
    if (isHopeless || form.cost >= (chosen?.form.cost ?? 1)) continue;
    const source = await sources({ ...config, encoders: { ...config.encoders, [encoder.name]: form.entry } });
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
  const form = `--fast runs the encoder with ${new Intl.ListFormat('en-GB').format(changes)}, which counts as ${(1 / cost).toFixed(1)} times as fast.`;
  if (loss === undefined)
    return `${form} There are too few photos to measure the cost, so that is the safe choice.`;
  return `${form} On folds of your photos, that cost ${loss >= 0.001 ? `about ${(100 * loss).toFixed(1)} points` : 'nothing'}.`;
}
