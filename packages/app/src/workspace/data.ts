import {
  canDivide,
  createRandom,
  type DataSource,
  divideClasses,
  flatten,
  groupOf,
  type ImageClass,
  type ImageRef,
  InputError,
  listSome,
  memo,
  once,
  type Reporter,
  type Split,
  sha256,
} from '@fewfold/core';
import { type Dataset, digestOf, openDataset, openFeatures, sourceOf } from '@fewfold/datasets';
import { type Cache, findDamaged, recallDigests } from '@fewfold/vision';

export const PARTS = ['train', 'val', 'test', 'unsplit'] as const;

type Splits = Pick<Dataset, 'train' | 'val' | 'test'>;

export interface DataSettings {
  readonly fitSeed: number;
  readonly threads: number;
  readonly reporter: Reporter;
  readonly cache: Cache;
  readonly maxPerClass?: number;
  /** From `patternsOf`. */
  readonly patterns?: ReadonlyMap<string, string>;
  readonly skipDamaged?: boolean;
  /** Its splits are meant to hold other images of the same classes, so that is not warned of. */
  readonly sharesClasses?: boolean;
  /** It has stored embeddings in place of images. */
  readonly holdsFeatures?: boolean;
}

export function imagesIn(split: Split = []): ImageRef[] {
  return flatten(split.map(({ images }) => images));
}

function without(split: Split, isLeftOut: (image: ImageRef) => boolean): Split {
  return split
    .map(({ name, images }) => ({ name, images: images.filter((image) => !isLeftOut(image)) }))
    .filter(({ images }) => images.length > 0);
}

/** The groups that have examples in both lists. */
export function sharedGroups(some: readonly ImageRef[], others: readonly ImageRef[]): string[] {
  const known = new Set(some.map(groupOf));
  return [...new Set(others.flatMap((image) => groupOf(image) ?? []))].filter((group) => known.has(group));
}

/** A hash of the images' content, class by class. Names are left out: they change no result. */
export function contentOf(split: Split): string {
  return sha256(split.map(({ images }) => images.map(digestOf).join('')).join());
}

/** A workspace's dataset. It is opened on first use, so a command that needs none runs without one. */
export class Data {
  readonly #splits = new Map<number, Promise<Splits>>();
  readonly #fingerprints = new Map<Split, string>();
  #isTested: (each: ImageClass) => boolean = () => false;
  #mostWay?: number;
  #isUsersOwn?: (image: ImageRef) => boolean;

  constructor(
    readonly source: DataSource | undefined,
    readonly settings: DataSettings,
  ) {}

  readonly dataset: () => Promise<Dataset & { shape?: readonly number[] }> = once(async () => {
    if (this.source === undefined) {
      throw new InputError('there is no dataset. Name one as "data" in the configuration, or with --data.');
    }
    const { reporter, maxPerClass, skipDamaged, sharesClasses, patterns, holdsFeatures } = this.settings;
    if (holdsFeatures) return openFeatures(this.source as string, { warn: reporter.warn, maxPerClass });
    const pattern = typeof this.source === 'string' ? patterns?.get(this.source) : undefined;
    const options = { warn: reporter.warn, maxPerClass, sharesClasses, pattern };
    const dataset = await openDataset(this.source, options);
    return skipDamaged ? this.#withoutDamaged(dataset) : dataset;
  });

  /** Keeps these classes out of train and val, where it falls to us to divide them. Call it before `splits`. */
  holdOut(isTested: (each: ImageClass) => boolean): void {
    this.#isTested = isTested;
  }

  /** `holdOut` for the classes of a user's own photos. Those photos are also left out of a given train split. */
  leaveOut(photos: readonly ImageRef[]): void {
    const digests = once(() => new Set(photos.map(digestOf)));
    const isUsersOwn = (image: ImageRef) => digests().has(digestOf(image));
    this.#isUsersOwn = isUsersOwn;
    this.holdOut(({ images }) => images.some(isUsersOwn));
  }

  #withoutUsersOwn(train?: Split): Split | undefined {
    const isUsersOwn = this.#isUsersOwn;
    if (!train || !isUsersOwn) return train;
    this.recall(train);
    const count = imagesIn(train).filter(isUsersOwn).length;
    if (count === 0) return train;
    this.settings.reporter.warn(`the train split has ${count} of your photos, so it is used without them.`);
    const rest = without(train, isUsersOwn);
    return rest.length > 0 ? rest : undefined;
  }

  /** Says that other datasets are tested on, so that a large way takes no classes from train and val. */
  testElsewhere(): void {
    this.#mostWay = 5;
  }

  /** A dataset with no splits is divided by the fit seed, with at least `way` classes in test. */
  splits(asked: number): Promise<Splits> {
    const way = Math.min(asked, this.#mostWay ?? asked);
    return memo(this.#splits, way, async () => {
      const dataset = await this.dataset();
      if (!dataset.unsplit) return { ...dataset, train: this.#withoutUsersOwn(dataset.train) };
      const { fitSeed, reporter } = this.settings;
      const drawn = divideClasses(dataset.unsplit, way, createRandom(fitSeed, 'class split'));
      const [train, val] = [drawn.train, drawn.val].map((split = []) =>
        split.filter((each) => !this.#isTested(each)),
      );
      const test = dataset.unsplit.filter((each) => !train.includes(each) && !val.includes(each));
      const names = test.map(({ name }) => name);
      reporter.warn(
        `the dataset has no splits, so fit seed ${fitSeed} divided its classes into ${train.length} train, ` +
          `${val.length} val and ${names.length} test (${listSome(names, 8)}). ` +
          (this.#mostWay
            ? 'With --target, those test classes are not used.'
            : 'A model that was trained on those test classes will look better than it is.'),
      );
      const shared = sharedGroups(imagesIn([...train, ...val]), imagesIn(test));
      if (shared.length > 0) {
        reporter.warn(
          `some groups have both test classes and others, which can inflate accuracy: ${listSome(shared, 3)}. ` +
            'To keep them apart, give the dataset splits of its own.',
        );
      }
      return { test, ...(train.length > 0 && { train }), ...(val.length > 0 && { val }) };
    });
  }

  /** `splits`, for work that can do without them: no dataset, or too few classes to divide, gives none. */
  async splitsIfAny(way: number): Promise<Splits> {
    if (this.source === undefined) return {};
    const { unsplit } = await this.dataset();
    return unsplit && !canDivide(unsplit, Math.min(way, this.#mostWay ?? way)) ? {} : this.splits(way);
  }

  fingerprint(split: Split = []): string {
    return memo(this.#fingerprints, split, () => {
      this.recall(split);
      return contentOf(split);
    });
  }

  /** Spares reading a split's images again, where they have not changed since the last run. */
  recall(split: Split): void {
    recallDigests(imagesIn(split), this.settings.cache.bytes);
  }

  /** Warns of test images that equal each other, or an image of a split that something was fitted on. */
  async warnOfCopies(tested: readonly ImageRef[], way: number): Promise<void> {
    const { train, val } = this.#fingerprints.size > 0 ? await this.splitsIfAny(way) : ({} as Splits);
    const { warn } = this.settings.reporter;
    const byContent = new Map<string, ImageRef>();
    const copiesAmong = (images: readonly ImageRef[], remember: boolean): string[] =>
      images.flatMap((image) => {
        const twin = byContent.get(digestOf(image));
        if (!twin && remember) byContent.set(digestOf(image), image);
        if (twin === image) return [sourceOf(image).name];
        return twin ? [`${sourceOf(twin).name} = ${sourceOf(image).name}`] : [];
      });
    const twins = copiesAmong(tested, true);
    if (twins.length > 0)
      warn(`some test images are identical, which can inflate accuracy: ${listSome(twins, 2)}.`);
    for (const [name, split] of Object.entries({ train, val })) {
      const shared = split && this.#fingerprints.has(split) ? copiesAmong(imagesIn(split), false) : [];
      if (shared.length > 0)
        warn(`some test images are also in ${name}, which can inflate accuracy: ${listSome(shared, 2)}.`);
    }
  }

  async #withoutDamaged(dataset: Dataset): Promise<Dataset> {
    const { reporter, threads } = this.settings;
    const parts = PARTS.filter((part) => dataset[part]);
    const images = parts.flatMap((part) => imagesIn(dataset[part]));
    const progress = reporter.progress('looking for damaged images', images.length);
    const damaged = await findDamaged(images, threads, progress.advance).finally(() => progress.finish());
    for (const fault of damaged.values()) reporter.warn(`skipping a damaged image: ${fault}`);
    const sound = (split: Split = []): Split => without(split, (image) => damaged.has(image));
    return {
      image: (path) => dataset.image(path),
      ...Object.fromEntries(parts.map((part) => [part, sound(dataset[part])])),
    };
  }
}
