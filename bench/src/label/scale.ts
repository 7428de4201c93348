import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { init } from '@fewfold/app';
import { writeAtomically } from '@fewfold/core';
import { hardware } from '../harness/environment.js';
import { projection, writeClasses } from '../harness/made-up.js';
import type { Bench } from '../harness/row.js';
import { duration, markdownTable, median } from '../harness/table.js';
import { answerPage } from './page.js';

const [CLASSES, EACH, ANSWERS] = [40, 500, 200];
/** That of all of DINOv2-small's read-outs, end to end. */
const WIDTH = 16_512;
const BIN = resolve(import.meta.dirname, '../../../api/bin.js');

/** The time from an answer to the next photos, with made-up images that are in the cache already. */
export async function scale({ scratch, threads }: Bench): Promise<string> {
  const [pile, labels, encoder, config, cacheDir] = [
    'pile',
    'labels.csv',
    'projection.onnx',
    'adapters.json',
    'cache',
  ].map((name) => join(scratch, 'scale', name));
  await writeClasses(pile, CLASSES, EACH);
  writeAtomically(encoder, projection(WIDTH));
  await init({ config, cacheDir, support: pile, encoder, preprocess: { mean: [0.5] } });
  // Another process fills the cache, so that its memory is not counted.
  const flags = ['--labels', labels, '--config', config, '--cache-dir', cacheDir, '--next', '1'];
  execFileSync(process.execPath, [BIN, 'label', pile, ...flags]);

  const cpu = process.cpuUsage();
  const options = { pile, labels, config, cacheDir, threads };
  const { seconds, cpuSeconds } = await answerPage(options, ANSWERS, (file) => file.split('/')[1]);
  const { user, system } = process.cpuUsage(cpu);
  const start = (user + system) / 1e6 - cpuSeconds.reduce((sum, each) => sum + each);
  const rows = [
    ['An answer, median', median(seconds), median(cpuSeconds)],
    ['An answer, slowest', Math.max(...seconds), Math.max(...cpuSeconds)],
  ] as const;
  const table = markdownTable(
    ['', 'Time', 'CPU time'],
    rows.map(([name, ...times]) => [name, ...times.map(duration)]),
  );
  const memory = Math.round(process.resourceUsage().maxRSS / 1024);
  return `${CLASSES * EACH} photos and ${ANSWERS} answers, on ${hardware()}\n\n${table}\n\nThe start took ${duration(start)} of CPU time, and the peak memory was ${memory} MB.`;
}
