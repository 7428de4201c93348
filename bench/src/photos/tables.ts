import { audit, type Evaluation, evaluate } from '@fewfold/app';
import { createRandom, labelsOf, type Split } from '@fewfold/core';
import { markdownTable } from '../harness/table.js';
import { type Photos, supportSets } from './sets.js';

/** A configuration that `init` wrote, and a way to put classes into a folder. */
export interface Project {
  readonly options: { readonly config: string; readonly threads: number };
  saved(classes: Split): string;
}

const [SHOTS, PLANTED] = [[1, 2, 5, 10], 20];
const CLASS_TOKEN = 'whitened:backbone';
const percent = (share: number): string => (100 * share).toFixed(1);

/** Held-out accuracy by the number of photos a class. */
export async function accuracyTable({ options, saved }: Project, photos: Photos): Promise<string> {
  const test = saved(photos.test);
  const rows = [];
  for (const scorer of [CLASS_TOKEN, 'auto', 'self:backbone:simforest', 'self:backbone:gbrff']) {
    const cells = [scorer];
    for (const shot of SHOTS) {
      // A pair classifier learns from folds, and one photo a class gives none.
      const sets = shot === 1 && scorer.startsWith('self') ? [] : supportSets(photos, shot);
      let sum = 0;
      for (const support of sets)
        sum += (await evaluate({ ...options, scorer, support: saved(support), test })).scorers[scorer]
          .accuracy;
      cells.push(sets.length > 0 ? percent(sum / sets.length) : '');
    }
    rows.push(cells);
  }
  return markdownTable(['Photos a class', ...SHOTS.map(String)], rows);
}

/** Whether the estimate of `evaluate` and the promise of `--keep 0.9` hold on new photos, with ten a class. */
export async function promiseTable({ options, saved }: Project, photos: Photos): Promise<string> {
  const [[support], test, scorer] = [supportSets(photos, 10), saved(photos.test), ['auto', CLASS_TOKEN]];
  const run = (more: object): Promise<Evaluation> => evaluate({ ...options, scorer, ...more });
  const estimate = await run({ support: saved(support) });
  const heldOut = await run({ support: saved(support), test });
  // Every fourth class is left out of the support set, so its test photos are strangers.
  const open = await run({ support: saved(support.filter((_, c) => c % 4 > 0)), test });
  const rows = scorer.map((name) => {
    const { accuracy, interval } = estimate.scorers[name];
    const { kept = 0, rejected } = open.scorers[name].keep?.find(({ keep }) => keep === 0.9) ?? {};
    const others = [heldOut.scorers[name].accuracy, kept, rejected ?? 0].map(percent);
    return [name, `${percent(accuracy)} (${interval.map(percent).join(' to ')})`, ...others];
  });
  return markdownTable(['Scorer', 'Estimate', 'Held out', 'Known kept', 'Strangers rejected'], rows);
}

export async function auditLine({ options, saved }: Project, photos: Photos): Promise<string> {
  const found: number[] = [];
  for (let seed = 0; seed < 3; seed++) {
    const { labels } = await audit({
      ...options,
      support: saved(withWrongLabels(supportSets(photos, 10)[0], seed)),
    });
    found.push(labels.slice(0, PLANTED).filter(({ file, label }) => !file.includes(`~${label}~`)).length);
  }
  return `Of ${PLANTED} wrong labels, audit's first ${PLANTED} hold ${found.join(', ')}.`;
}

function withWrongLabels(classes: Split, seed: number): Split {
  const random = createRandom(seed, 'wrong labels');
  const images = classes.flatMap((each) => each.images);
  const labels = labelsOf(classes.map((each) => each.images));
  for (const i of random.sample(labels.length, PLANTED))
    labels[i] = (labels[i] + 1 + random.int(classes.length - 1)) % classes.length;
  return classes.map(({ name }, label) => ({ name, images: images.filter((_, i) => labels[i] === label) }));
}
