// Where a support set's scorer comes from: the configuration as it is, or with `fast` a cheaper form of its encoder.
import {
  type Config,
  type EncoderConfig,
  InputError,
  memo,
  type Split,
  type TaskShape,
  UnsupportedTaskError,
} from '@fewfold/core';
import { chancesOf, SupportFolds, shortfall } from '@fewfold/select';
import type { OnnxEncoder } from '@fewfold/vision';
import type { Workspace } from '../workspace/workspace.js';
import { preferredOf } from './auto.js';
import type { FitOptions, ScorerSource } from './fit.js';
import { cheaperForms, type Form } from './forms.js';
import { NamedLearner } from './learner.js';

/** A form may lower the chance of the right class by this much. */
const TOLERANCE = 0.02;
/** Fewer held-out photos cannot tell one form from another. */
const LEAST_HELD_OUT = 40;

export class Sources {
  readonly plain: ScorerSource;
  readonly #changed = new Map<string, Promise<ScorerSource>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly task: TaskShape,
    private readonly forBundle = false,
  ) {
    this.plain = this.#sourceOf(workspace);
  }

  /** The cheapest form that the folds find about as good as the best. */
  async fastest(
    classes: Split,
    { scorer, groups }: Pick<FitOptions, 'scorer' | 'groups'>,
  ): Promise<ScorerSource> {
    const name = preferredOf(scorer, this.plain.scorers);
    const support = classes.map(({ images }) => images);
    const together = await groups();
    const build = ({ scorers }: ScorerSource) => new NamedLearner(name, scorers, async () => together);
    const built = await build(this.plain).build(support, this.workspace.fitted);
    const [encoder] = (await built.scorer.encoders()) as OnnxEncoder[];
    const entry = encoder && this.workspace.config.encoders?.[encoder.name];
    const forms = entry && !encoder.batchStatistics ? await cheaperForms(encoder, entry) : [];
    const chancesIn = async (source: ScorerSource) =>
      chancesOf(
        (await new SupportFolds(classes, this.workspace.fitSeed, together).scores(build(source))).scored,
      );

    let best = await chancesIn(this.plain);
    let chosen: { form: Form; source: ScorerSource; loss?: number } | undefined;
    const failed: Form[] = [];
    for (const form of forms) {
      const isHopeless = failed.some(({ side, depth }) => form.side <= side && form.depth <= depth);
      if (isHopeless || form.cost >= (chosen?.form.cost ?? 1)) continue;
      const source = await this.#with(encoder.name, form.entry);
      const runs = await this.#runs(source, encoder, form, name);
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
    this.workspace.reporter.warn(
      `--fast found no cheaper form of the encoder that "${name}" can use as well.`,
    );
    return this.plain;
  }

  /** Whether the graph takes this form, and the scorer what it gives. */
  async #runs(
    { scorers, models }: ScorerSource,
    whole: OnnxEncoder,
    { side }: Form,
    name: string,
  ): Promise<boolean> {
    try {
      const { plan } = (await models.encoder(whole.name)).inspection.feed;
      await scorers.get(name).catch((error) => {
        if (!(error instanceof UnsupportedTaskError)) throw error;
      });
      return side === 1 || plan.height < whole.inspection.feed.plan.height;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }

  #with(name: string, entry: EncoderConfig): Promise<ScorerSource> {
    const { config, composeAnew } = this.workspace;
    const changed = { ...config, encoders: { ...config.encoders, [name]: entry } };
    return memo(this.#changed, JSON.stringify(changed), async () =>
      this.#sourceOf(await composeAnew(changed), changed),
    );
  }

  #sourceOf({ scorers, models }: Pick<Workspace, 'scorers' | 'models'>, config?: Config): ScorerSource {
    const anew = async () => this.#sourceOf(await this.workspace.composeAnew(config), config);
    return { scorers: scorers(this.task), models, ...(this.forBundle && { anew }) };
  }
}

function noteOn({ changes, cost }: Form, loss?: number): string {
  const form = `--fast runs the encoder with ${new Intl.ListFormat('en-GB').format(changes)}, which counts as ${(1 / cost).toFixed(1)} times as fast.`;
  if (loss === undefined)
    return `${form} There are too few photos to measure the cost, so that is the safe choice.`;
  return `${form} On folds of your photos, that cost ${loss >= 0.001 ? `about ${(100 * loss).toFixed(1)} points` : 'nothing'}.`;
}
