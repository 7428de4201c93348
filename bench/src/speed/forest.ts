// Accuracy is that of 400 5-way 1-shot episodes, the same for every side.
import { join } from 'node:path';
import { stack } from '@fewfold/core';
import { FIT_WORK, loadForestJob, ourForest, SCORE_WORK } from '../harness/forest-job.js';
import { writeNpy } from '../harness/npy.js';
import type { Row } from '../harness/row.js';

export const row: Row = async (bench) => {
  const { scratch, peer, threads } = bench;
  const job = await loadForestJob(bench);
  const { rows, labels, episodes } = job;
  writeNpy(join(scratch, 'rows.npy'), rows.data, [rows.rows, rows.cols]);
  writeNpy(join(scratch, 'labels.npy'), labels, [labels.length]);
  for (const side of ['queries', 'means'] as const) {
    const { data } = stack(episodes.flatMap((episode) => episode[side]));
    writeNpy(join(scratch, `${side}.npy`), data, [episodes.length, episodes[0][side].length, rows.cols]);
  }
  const { fit, score } = ourForest(job, threads);
  let seed = 0;
  return [
    {
      work: FIT_WORK,
      ours: { name: 'fewfold', run: fit },
      peers: [{ name: 'scikit-learn', run: () => peer('forest.py', 'fit', scratch, '--seed', seed++) }],
    },
    {
      work: SCORE_WORK,
      ours: { name: 'fewfold', run: score },
      peers: [
        { name: 'scikit-learn', run: () => peer('forest.py', 'score', scratch) },
        { name: 'ONNX Runtime', run: () => peer('forest.py', 'score-onnx', scratch) },
      ],
    },
  ];
};
