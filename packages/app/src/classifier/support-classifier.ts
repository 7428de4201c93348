import { inspect } from 'node:util';
import {
  argmax,
  type GraphValue,
  type GraphWriter,
  type ImageRef,
  InputError,
  type Reporter,
  type Scorer,
  type Scorers,
  type Split,
  supportSet,
  type TaskClassifier,
  unknownName,
} from '@fewfold/core';
import {
  type Calibration,
  calibrated,
  calibratedInGraph,
  keepThreshold,
  scoresNeeded,
  type Threshold,
} from '@fewfold/select';
import type { ModelResources } from '@fewfold/vision';
import { classKey } from './support.js';

export interface Classification {
  /** The best class, or null for "none of these". */
  readonly label: string | null;
  readonly probabilities: Readonly<Record<string, number>>;
}

/** True for the fitted threshold, or the least probability that the best class must have. */
export type Reject = boolean | number;

/** How "none of these" is asked for. Without either, every image gets a class. */
export interface Rejection {
  readonly reject?: Reject;
  /** The share of known images to keep, such as 0.9. */
  readonly keep?: number;
}

/** Refuses what no classifier could do, before one is made. */
export function checkRejection({ reject = false, keep }: Rejection): void {
  if (keep === undefined) return;
  if (!(typeof keep === 'number' && keep > 0 && keep < 1))
    throw new InputError(`--keep is a share between 0 and 1, such as 0.9, not ${inspect(keep)}.`);
  if (reject !== false) throw new InputError('--keep and --reject each set the threshold. Give one of them.');
}

/** `known` holds the best score of each support image, from a fold that held it out. */
export function thresholdToKeep(keep: number, known?: Float32Array): Threshold {
  if (!known)
    throw new InputError(
      'the bundle is older than --keep. Make it again, call its classifier\'s "recalibrate", or use --reject.',
    );
  const threshold = keepThreshold(known, keep);
  if (threshold) return threshold;
  const remedy = known.length > 0 ? 'keep a smaller share' : 'give a probability, as in --reject 0.6';
  throw new InputError(
    `--keep ${keep} needs the scores of ${scoresNeeded(keep)} held-out support images, and there are ` +
      `${known.length}. Add images, two at least to a class, or ${remedy}.`,
  );
}

/** For whatever applies a bundle's threshold unasked. */
export function warnOfThreshold({ threshold }: Calibration, { warn }: Reporter): void {
  if (!threshold || threshold.keep) return;
  warn(
    'the threshold for "none of these" was fitted for no share of known images, and may turn most of them away. ' +
      'Make the bundle with --keep 0.9.',
  );
}

/** What a classifier is made of, apart from its classes. A bundle holds the same. */
export interface Parts {
  readonly scorers: Scorers;
  readonly scorer: Scorer;
  readonly models: ModelResources;
  /** What the scorer has learnt, where it is meant for a bundle. */
  readonly fitted: ReadonlyMap<string, Uint8Array>;
  readonly calibration: Calibration;
  /** That of `thresholdToKeep`. */
  readonly knownScores?: Float32Array;
  /** Whether the scorer learnt from the support set, for want of train classes. */
  readonly isTrainSet: boolean;
  /** Set for a bundle of format 1. */
  readonly hasPhotos?: boolean;
}

/** A scorer that has learnt one support set. It never changes: other classes make another. */
export class SupportClassifier {
  private constructor(
    readonly parts: Parts,
    readonly classes: Split,
    private readonly task: TaskClassifier,
  ) {}

  get names(): string[] {
    return this.classes.map(({ name }) => name);
  }

  static async adapt(parts: Parts, classes: Split): Promise<SupportClassifier> {
    if (parts.scorer.model.traits?.transductive) {
      parts.scorers.host.reporter.warn(
        `"${parts.scorer.name}" is transductive, so each answer depends on the other images given. ` +
          'Give it many at once.',
      );
    }
    const task = await parts.scorer.model.adapt(supportSet(classes.map(({ images }) => images)));
    return new SupportClassifier(parts, classes, task);
  }

  async classify(images: readonly ImageRef[], rejection: Rejection = {}): Promise<Classification[]> {
    const threshold = this.threshold(rejection);
    if (images.length === 0) return [];
    const { scorer, calibration } = this.parts;
    const scores = await this.task.score(images);
    const probabilities = calibrated(scorer.model.scoreKind, scores, calibration);
    const measure = threshold?.on === 'score' ? scores : probabilities;
    return images.map((_, row) => {
      const [start, best] = [row * scores.cols, argmax(scores, row)];
      const isStranger = threshold !== undefined && measure.data[start + best] < threshold.value;
      return {
        label: isStranger ? null : this.classes[best].name,
        probabilities: this.#byName(probabilities.data, start),
      };
    });
  }

  /** `classify`, with the calibration's own threshold, as ONNX operators. */
  async toGraph(graph: GraphWriter): Promise<{ probabilities: GraphValue; known: GraphValue }> {
    const { scorer, calibration } = this.parts;
    const scores = (await this.task.toGraph?.(graph)) as GraphValue;
    return calibratedInGraph(graph, scorer.model.scoreKind, scores, calibration);
  }

  /** Filled as a bare dictionary: with 1,000 classes, `Object.fromEntries` took as long as a small encoder. */
  #byName(values: Float32Array, start: number): Record<string, number> {
    const record = Object.create(null);
    for (let i = 0; i < this.classes.length; i++) record[this.classes[i].name] = values[start + i];
    return Object.setPrototypeOf(record, Object.prototype);
  }

  threshold({ reject = false, keep }: Rejection): Threshold | undefined {
    checkRejection({ reject, keep });
    if (keep !== undefined) return thresholdToKeep(keep, this.parts.knownScores);
    if (reject === false) return undefined;
    if (reject !== true) {
      if (reject >= 0 && reject <= 1) return { on: 'probability', value: reject };
      throw new InputError(`the threshold of "reject" is a probability, from 0 to 1, not ${reject}.`);
    }
    const { threshold, source } = this.parts.calibration;
    if (threshold) return threshold;
    const reason =
      source === 'none'
        ? 'there is no val split, and no support image can be held out'
        : 'this scorer could not tell known classes from unknown ones';
    const remedy = source === 'none' ? 'Give' : 'Try --keep 0.9, or give';
    throw new InputError(
      `no threshold for "none of these" could be fitted: ${reason}. ` +
        `${remedy} one, as in --reject 0.6 or { reject: 0.6 }.`,
    );
  }

  with(name: string, images: readonly ImageRef[]): Promise<SupportClassifier> {
    if (typeof name !== 'string' || name === '') throw new InputError('a class needs a name.');
    if (this.names.includes(name)) {
      throw new InputError(`there is a class "${name}" already. Remove it first to replace it.`);
    }
    if (images.length === 0) throw new InputError(`the class "${name}" needs at least one image.`);
    const twin = this.names.find((each) => classKey(each) === classKey(name));
    if (twin) this.parts.scorers.host.reporter.warn(`"${name}" is a new class, beside "${twin}".`);
    return SupportClassifier.adapt(this.parts, [...this.classes, { name, images }]);
  }

  withExamples(name: string, images: readonly ImageRef[]): Promise<SupportClassifier> {
    const own = this.imagesOf(name);
    if (images.length === 0) throw new InputError(`give at least one image to add to "${name}".`);
    return this.replacing(name, [{ name, images: [...own, ...images] }]);
  }

  without(name: string): Promise<SupportClassifier> {
    this.imagesOf(name); // refuses an unknown class
    if (this.classes.length === 1)
      throw new InputError(`"${name}" is the last class. Add another before you remove it.`);
    return this.replacing(name, []);
  }

  replacing(name: string, others: Split): Promise<SupportClassifier> {
    const classes = this.classes.flatMap((each) => (each.name === name ? others : each));
    return SupportClassifier.adapt(this.parts, classes);
  }

  /** It refuses an unknown name. */
  imagesOf(name: string): readonly ImageRef[] {
    const found = this.classes.find((each) => each.name === name);
    if (found) return found.images;
    throw new InputError(unknownName('class', String(name), this.names));
  }
}
