// How well exported graphs agree with their bundles on the grocery photos, with DINOv2-small, for docs/onnx.md.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:export -- [SCORER…]
import { join } from 'node:path';
import { bundle, exportBundle, init } from '@fewfold/app';
import { writeAtomically } from '@fewfold/core';
import { openDataset, readSource, sourceOf } from '@fewfold/datasets';
import { runMain, shared, withBench } from './harness/environment.js';
import { markdownTable } from './harness/table.js';

const SCORERS = ['auto', 'simforest:backbone', 'gbrff:backbone:tuned'];

await runMain(() =>
  withBench(2, async ({ scratch, threads }) => {
    const [support, photos] = [shared('data/grocery.zip'), join(scratch, 'test')];
    const { test = [] } = await openDataset(support, { warn() {} });
    for (const source of test.flatMap(({ images }) => images.map(sourceOf)))
      writeAtomically(join(photos, source.name), readSource(source));
    const options = { config: join(scratch, 'adapters.json'), support, threads };
    await init(options);
    const rows: string[][] = [];
    for (const scorer of process.argv.length > 2 ? process.argv.slice(2) : SCORERS) {
      const { out } = await bundle({ ...options, scorer, keep: 0.9, out: join(scratch, 'bundle') });
      const { bytes, agreement } = await exportBundle({
        bundle: out,
        out: `${out}.onnx`,
        images: [photos],
        threads,
      });
      const [unresized, , { sameLabel, count, difference }] = agreement;
      const differences = [difference, unresized.difference].map((each) => each.toFixed(4));
      rows.push([scorer, `${Math.round(bytes / 1e6)} MB`, `${sameLabel} of ${count}`, ...differences]);
    }
    const header = ['Scorer', 'File', 'Same label', 'Largest difference', 'Where nothing is resized'];
    console.log(markdownTable(header, rows));
  }),
);
