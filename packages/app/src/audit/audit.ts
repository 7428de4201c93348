import { createRandom, groupBy, type ImageRef, InputError, quantile, writeAtomically } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { renderAudit } from '@fewfold/report';
import { foldsOf, type Groups, type Neighbours, neighboursOf, type Radii } from '@fewfold/select';
import { autoTypes } from '../classifier/auto.js';
import { fitClassifier } from '../classifier/fit.js';
import { afterScorer, defaultEncoder, lookAlikesIn } from '../classifier/look-alikes.js';
import { namesOf, openSupport, taskFor } from '../classifier/support.js';
import { findingsOf } from '../evaluate/findings.js';
import { scoreFolds } from '../evaluate/scored-fold.js';
import { optionsChecker } from '../options/check-options.js';
import { COMMON, type CommonOptions } from '../options/common.js';
import { type OptionsOf, text } from '../options/rules.js';
import { imagesIn } from '../workspace/data.js';
import { checkOutputs } from '../workspace/output-paths.js';
import { openWorkspace } from '../workspace/workspace.js';

const AUDIT = {
  /** A folder with a folder of images for each class. */
  support: text,
  /** An entry of `encoders`. Default: the first. */
  encoder: text,
  /** An HTML page to write. */
  report: text,
};

export interface AuditOptions extends CommonOptions, OptionsOf<typeof AUDIT, 'support'> {}

const checkOptions = optionsChecker<AuditOptions>(
  'audit',
  { ...COMMON, ...AUDIT, data: null, fitSeed: null },
  ['support'],
);

export interface Audit {
  readonly version: 1;
  /** How many images each class has. */
  readonly classes: Readonly<Record<string, number>>;
  /** Likely wrong labels, the worst first. `margin` is how far the suggested class's cosine leads the label's. */
  readonly labels: readonly {
    readonly file: string;
    readonly label: string;
    readonly suggested: string;
    readonly margin: number;
  }[];
  /** Sets of near-copies. Those that span several classes come first. */
  readonly duplicates: readonly { readonly files: readonly string[]; readonly classes: readonly string[] }[];
  /** Images like no other, the farthest first. `distance` is 1 − cosine to the nearest that is no copy. */
  readonly outliers: readonly { readonly file: string; readonly label: string; readonly distance: number }[];
  readonly report?: string;
  readonly warnings: readonly string[];
}

const FOLDS = 10;

/** Looks through a support set for wrong labels, near-copies and outliers. It changes none of its files. */
export async function audit(given: AuditOptions): Promise<Audit> {
  const options = checkOptions(given);
  const workspace = await openWorkspace(options);
  const { reporter, models, seed } = workspace;
  const { report } = options;
  checkOutputs({ '--report': report }, [...workspace.inputs, options.support]);
  const classes = await openSupport(options.support, workspace);
  const name = options.encoder ?? (await defaultEncoder(workspace));
  const encoder = name === undefined ? undefined : await models.encoder(name);
  if (!encoder || encoder.batchStatistics)
    throw new InputError(
      'audit needs an encoder that embeds each image by itself, without "batchStatistics". ' +
        '"fewfold init PHOTOS" adds one.',
    );

  // An audit rests on the photos alone, whatever dataset the configuration names.
  const configured = workspace.scorers(taskFor(classes.map((each) => each.images)));
  const noData = { split: async () => undefined, splitFingerprint: async () => '' };
  const scorers = configured.derive({ resources: { ...configured.host.resources, ...noData } });
  const scorer = `${autoTypes(scorers.registry)[0].type}:${name}`;

  const images = imagesIn(classes);
  const { vectorsOf, radii, groups } = await lookAlikesIn(classes, afterScorer(encoder, scorers, scorer));
  const vectors = await vectorsOf(images);
  const neighbours: Neighbours[] = [];
  const progress = reporter.progress('comparing images', images.length);
  for (const each of neighboursOf(vectors, vectors, radii)) {
    neighbours.push(each);
    progress.advance(1);
  }
  progress.finish();

  const single = classes.filter((each) => each.images.length === 1);
  if (single.length > 0)
    reporter.warn(`these classes have one image, whose label nothing can check: ${namesOf(single, 20)}.`);
  const fit = fitClassifier.bind(null, { scorers, models });
  const crossValidate = (count: number, groups?: Groups) =>
    scoreFolds(fit, foldsOf(classes, count, createRandom(seed, 'folds'), groups), { scorer, groups, seed });

  const classOf = new Map(classes.flatMap((each) => each.images.map((image) => [image, each.name])));
  const labelOf = (image: ImageRef) => classOf.get(image) as string;
  const fileOf = (image: ImageRef) => sourceOf(image).name;
  // Look-alikes are parted here: they are the best witnesses that a label is right.
  const answers = (await crossValidate(FOLDS)).flatMap((fold) => fold.answers);
  const labels = answers.filter(({ margin }) => margin > 0).sort((a, b) => b.margin - a.margin);
  const duplicates = duplicatesOf(images, neighbours)
    .map((set) => ({ images: set, classes: [...new Set(set.map(labelOf))] }))
    .sort((a, b) => b.classes.length - a.classes.length);
  const outliers = outliersOf(images, neighbours, radii);
  if (report !== undefined) {
    const folds = await crossValidate(5, groups);
    const findings = await findingsOf(folds, { classes, groups, encoder, seed, reporter });
    const suspects = { labels, duplicates, outliers, warnings: reporter.warnings };
    writeAtomically(report, await renderAudit(suspects, findings, reporter));
  }
  return {
    version: 1,
    classes: Object.fromEntries(classes.map((each) => [each.name, each.images.length])),
    labels: labels.map(({ image, answer, margin }) => ({
      file: fileOf(image),
      label: labelOf(image),
      suggested: classes[answer].name,
      margin,
    })),
    duplicates: duplicates.map((set) => ({ files: set.images.map(fileOf), classes: set.classes })),
    outliers: outliers.map(({ image, distance }) => ({
      file: fileOf(image),
      distance,
      label: labelOf(image),
    })),
    ...(report !== undefined && { report }),
    warnings: reporter.warnings,
  };
}

/** Each image with its near-copies, the largest sets first. */
function duplicatesOf(images: readonly ImageRef[], neighbours: readonly Neighbours[]): ImageRef[][] {
  const roots: number[] = [];
  for (const [i, { copy }] of neighbours.entries()) roots.push(roots[copy] ?? i);
  const sets = groupBy(images, (_, i) => roots[i]);
  return [...sets.values()].filter(({ length }) => length > 1).sort((a, b) => b.length - a.length);
}

/** The images that are like no other, the farthest first. */
function outliersOf(images: readonly ImageRef[], neighbours: readonly Neighbours[], { unrelated }: Radii) {
  const distances = neighbours.map(({ distance }) => distance);
  const [lower, upper] = [quantile(distances, 0.25), quantile(distances, 0.75)];
  // Tukey's far fence, unless images vary so much that nothing could pass it: then halfway to an unrelated one.
  const fence = upper + Math.max(upper - lower, Math.min(3 * (upper - lower), (unrelated - upper) / 2));
  return images
    .map((image, i) => ({ image, distance: distances[i] }))
    .filter(({ distance }) => distance > fence)
    .sort((a, b) => b.distance - a.distance);
}
