// What a second thread brings. This row ignores --threads.
import { FIT_WORK, type ForestJob, loadForestJob, ourForest, SCORE_WORK } from '../harness/forest-job.js';
import type { Contest, Row } from '../harness/row.js';

export const row: Row = async (bench) => {
  const [short, long] = [await loadForestJob(bench), await loadForestJob(bench, 10_000)];
  return [
    await contest(FIT_WORK, short, 'fit'),
    await contest(SCORE_WORK, short, 'score'),
    await contest('Score the 3,750,000 pairs of 10,000 episodes', long, 'score'),
  ];
};

async function contest(work: string, job: ForestJob, step: 'fit' | 'score'): Promise<Contest> {
  const [one, two] = [ourForest(job, 1), ourForest(job, 2)];
  for (const side of [one, two]) await side.fit();
  return {
    work,
    ours: { name: 'fewfold, 2 threads', run: two[step] },
    peers: [{ name: 'fewfold, 1 thread', run: one[step] }],
  };
}
