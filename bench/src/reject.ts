// "None of these" and calibration on CIFAR-FS, for docs/classify.md. Each draw makes a support set of 10 test
// classes with 5 images each, and asks about 30 images of those and of each of the other 10.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:reject
import {
  areaUnderRoc,
  argmax,
  createRandom,
  flatten,
  labelsOf,
  type Matrix,
  Moments,
  memo,
  sampleEpisodes,
  supportSet,
} from '@fewfold/core';
import { calibrated, fitCalibration, topOfRows } from '@fewfold/select';
import { readConfig } from '../../packages/app/dist/workspace/configuration.js';
import { openWorkspace } from '../../packages/app/dist/workspace/workspace.js';
import { cifarSplit } from './harness/cifar.js';
import { runMain, shared } from './harness/environment.js';
import { markdownTable } from './harness/table.js';

const [KNOWN, DRAWS, BINS] = [10, 20, 10];
const HEADER = [
  'Scorer',
  'Fitted on',
  'Accuracy',
  'AUROC',
  'Known kept',
  'Unknown rejected',
  'ECE before',
  'ECE after',
];

await runMain(async () => {
  const path = shared('models/cifar-fs/adapters.json');
  const given = readConfig(path);
  const ensemble = { type: 'ensemble', members: ['protonet', 'simforest-resnet6'] };
  const config = { ...given, scorers: { ...given.scorers, ensemble } };
  const draws = [
    ...sampleEpisodes(
      await cifarSplit('test'),
      { way: 20, shot: 5, query: 30 },
      DRAWS,
      createRandom(0, 'draws'),
    ),
  ];
  const rows: string[][] = [];
  for (const [data, names] of [
    [config.data, ['protonet', 'centroid:resnet6', 'linear:resnet6', 'ensemble']],
    [undefined, ['protonet', 'centroid:resnet6', 'linear:resnet6']],
  ] as const) {
    const scorers = (await openWorkspace({ config: path }, { ...config, data })).scorers({
      way: KNOWN,
      shot: 5,
      query: 15,
    });
    for (const name of names) {
      const scorer = await scorers.get(name);
      const kind = scorer.model.scoreKind;
      const means = new Map<number, Moments>();
      let source = '';
      for (const { classes, support, queries } of draws) {
        const own = support.slice(0, KNOWN);
        const calibration = await fitCalibration(
          scorers,
          scorer,
          own.map((images, c) => ({ name: classes[c], images })),
          true,
        );
        const classifier = await scorer.model.adapt(supportSet(own));
        const known = await classifier.score(flatten(queries.slice(0, KNOWN)));
        const unknown = await classifier.score(flatten(queries.slice(KNOWN)));
        // Where no threshold could be fitted, nothing is rejected.
        const { on, value } = calibration.threshold ?? { on: 'probability', value: 0 };
        const [keep, drop] = [known, unknown].map((scores) =>
          topOfRows(on === 'score' ? scores : calibrated(kind, scores, calibration)),
        );
        const right = labelsOf(queries.slice(0, KNOWN)).map((label, row) => argmax(known, row) === label);
        const figures = [
          share(right),
          areaUnderRoc(keep, drop),
          share(keep.map((top) => top >= value)),
          share(drop.map((top) => top < value)),
          ...[{}, calibration].map((scale) => calibrationError(calibrated(kind, known, scale), right)),
        ];
        for (const [i, figure] of figures.entries()) memo(means, i, () => new Moments()).add(figure);
        source = calibration.source;
      }
      rows.push([name, source, ...[...means.values()].map(({ mean }) => mean.toFixed(3))]);
    }
  }
  console.log(markdownTable(HEADER, rows));
});

function share(flags: readonly boolean[]): number {
  return flags.filter(Boolean).length / flags.length;
}

/** The mean gap between confidence and accuracy, over bins of confidence (Guo et al., 2017). */
function calibrationError(probabilities: Matrix, right: readonly boolean[]): number {
  const gaps = new Float64Array(BINS);
  topOfRows(probabilities).forEach((top, row) => {
    gaps[Math.min(BINS - 1, Math.floor(top * BINS))] += top - Number(right[row]);
  });
  return gaps.reduce((sum, gap) => sum + Math.abs(gap), 0) / right.length;
}
