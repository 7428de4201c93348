// Runs one library call in a process of its own, so that it starts cold and its peak memory is its own.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { CompareOptions, Comparison, EmbedOptions } from '@fewfold/app';
import { type Measurement, timed } from './row.js';

type Job = readonly ['compare', CompareOptions] | readonly ['embed', EmbedOptions];

const SCRIPT = fileURLToPath(import.meta.url);

/** As for the peers, the clock starts after the imports. Accuracy is the first ensemble's, or else the baseline's. */
export async function inOwnProcess(
  ...job: Job
): Promise<Required<Omit<Measurement, 'accuracy'>> & Measurement> {
  const { stdout } = await promisify(execFile)(process.execPath, [SCRIPT, JSON.stringify(job)]);
  return JSON.parse(stdout);
}

if (process.argv[1] === SCRIPT) {
  const [name, options]: Job = JSON.parse(process.argv[2]);
  // The library loads the last two on first use.
  const [api] = await Promise.all([import('@fewfold/app'), import('inversify'), import('ajv')]);
  const { seconds, result } = await timed<unknown>(() => api[name](options));
  const [run] = (result as Partial<Comparison>).runs ?? [];
  const accuracy = run && (run.ensembles[0] ?? Object.values(run.scorers)[0]).accuracy;
  console.log(JSON.stringify({ seconds, accuracy, peakBytes: peakBytes() }));
}

/** On Linux, `maxRSS` starts from the size of the parent, and VmHWM does not. */
function peakBytes(): number {
  const status = process.platform === 'linux' ? readFileSync('/proc/self/status', 'utf8') : '';
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
}
