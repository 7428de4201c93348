// Runs one library call in a process of its own, so that it starts cold and its peak memory is its own.
import { execFile } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { CompareOptions, Comparison, EmbedOptions, Predictions, PredictOptions } from '@fewfold/app';
import { type Measurement, timed } from './row.js';

type Job =
  | readonly ['compare', CompareOptions]
  | readonly ['embed', EmbedOptions]
  | readonly ['predict', PredictOptions];
type Outcome = Measurement & { readonly peakBytes: number };

const SCRIPT = fileURLToPath(import.meta.url);

/** As for the peers, the clock starts after the imports. Accuracy is the first ensemble's, the baseline's, or by the photos' folders. */
export function inOwnProcess(...job: Job): Promise<Outcome> {
  return inBuild(resolve(SCRIPT, '../../../..'), ...job);
}

/** `inOwnProcess` in any built checkout, by its own copy of this script. */
export async function inBuild(root: string, ...job: Job): Promise<Outcome> {
  const script = realpathSync(resolve(root, 'bench/dist/harness/job.js'));
  const { stdout } = await promisify(execFile)(process.execPath, [script, JSON.stringify(job)]);
  return JSON.parse(stdout);
}

if (process.argv[1] === SCRIPT) {
  const [name, options]: Job = JSON.parse(process.argv[2]);
  // The library loads inversify on first use.
  const [api] = await Promise.all([import('@fewfold/app'), import('inversify')]);
  const { seconds, result } = await timed<unknown>(() => api[name](options as never));
  const [run] = (result as Partial<Comparison>).runs ?? [];
  const { predictions } = result as Partial<Predictions>;
  const right = predictions?.filter(({ file, label }) => basename(dirname(file)) === label);
  const accuracy = run
    ? (run.ensembles[0] ?? Object.values(run.scorers)[0]).accuracy
    : right && right.length / (predictions?.length ?? 1);
  console.log(JSON.stringify({ seconds, accuracy, peakBytes: peakBytes() }));
}

/** On Linux, `maxRSS` starts from the size of the parent, and VmHWM does not. */
function peakBytes(): number {
  const status = process.platform === 'linux' ? readFileSync('/proc/self/status', 'utf8') : '';
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
}
