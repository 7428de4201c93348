// What a second thread brings. This row ignores --threads.
import { FIT_WORK, loadForestJob, ourForest, SCORE_WORK } from '../harness/forest-job.js';
import type { Row } from '../harness/row.js';

export const row: Row = async (bench) => {
  const job = await loadForestJob(bench);
  const [one, two] = [ourForest(job, 1), ourForest(job, 2)];
  const contest = (work: string, step: 'fit' | 'score') => ({
    work,
    ours: { name: 'fewfold, 2 threads', run: two[step] },
    peers: [{ name: 'fewfold, 1 thread', run: one[step] }],
  });
  return [contest(FIT_WORK, 'fit'), contest(SCORE_WORK, 'score')];
};
