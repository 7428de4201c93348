// The throughput, latency and memory of `serve`, beside `predict` on the same images, for docs/serve.md.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:serve -- [--only dinov2|resnet18|conv4|memory] [--threads N]
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { predict } from '@fewfold/app';
import { InputError, unknownName } from '@fewfold/core';
import { countOf, hardware, runMain, withBench } from './harness/environment.js';
import { duration, markdownTable, median } from './harness/table.js';
import { type Upload, withServer } from './serve/load.js';
import { type Prepared, prepare, SUBJECTS } from './serve/subjects.js';

const CLIENTS = [1, 8, 64];
const [REQUESTS, READINGS] = [20_000, 5];
const HEADER = [
  'Model and images',
  'Clients',
  'Per second',
  "Of `predict`'s",
  'Median',
  '99th percentile',
  'CPU each',
];

await runMain(async () => {
  const { values } = parseArgs({
    options: { only: { type: 'string' }, threads: { type: 'string', default: '2' } },
  });
  const names = Object.keys(SUBJECTS) as (keyof typeof SUBJECTS)[];
  const { only } = values;
  if (only !== undefined && ![...names, 'memory'].includes(only))
    throw new InputError(unknownName('part', only, [...names, 'memory']));
  await withBench(countOf('threads', values.threads), async (bench) => {
    console.log(`${bench.threads} threads, with the clients on the same ${hardware()}\n`);
    const rows: string[][] = [];
    for (const name of names.filter((each) => each === (only ?? each))) {
      const found = await speed(await prepare(name, bench), bench.threads);
      rows.push(...found.map((row, i) => [i === 0 ? SUBJECTS[name].title : '', ...row]));
    }
    if (rows.length > 0) console.log(`${markdownTable(HEADER, rows)}\n`);
    if ((only ?? 'memory') === 'memory')
      console.log(await memory(await prepare('resnet18', bench), bench.threads));
  });
});

async function speed({ bundle, files }: Prepared, threads: number): Promise<string[][]> {
  // Opening the bundle is no part of predict's rate, so the time of a short run is taken off that of a long one.
  const few = files.slice(0, files.length / 8);
  await timedPredict(bundle, few, threads);
  const [short, long] = [
    await timedPredict(bundle, few, threads),
    await timedPredict(bundle, files, threads),
  ];
  const more = files.length - few.length;
  const rate = more / (long.seconds - short.seconds);
  const rows = [
    ['`predict`', figure(rate), '', '', '', duration((long.cpuSeconds - short.cpuSeconds) / more)],
  ];

  await withServer(bundle, threads, async ({ send, usage }) => {
    await send(long.uploads.slice(0, 2 * few.length), 8);
    // A lone client's second request loads another copy of the model, and that is left out here too.
    await send(long.uploads.slice(-2), 1);
    for (const clients of CLIENTS) {
      // A lone client of a small model would take as long as the rest together.
      const uploads = clients === 1 ? long.uploads.slice(0, files.length / 2) : long.uploads;
      const [before, started] = [await usage(), performance.now()];
      const latencies = (await send(uploads, clients)).sort((a, b) => a - b);
      const served = (1000 * uploads.length) / (performance.now() - started);
      rows.push([
        `${clients}`,
        figure(served),
        `${Math.round((100 * served) / rate)}%`,
        duration(median(latencies)),
        duration(latencies[Math.ceil(0.99 * latencies.length) - 1]),
        duration(((await usage()).cpuSeconds - before.cpuSeconds) / uploads.length),
      ]);
    }
  });
  return rows;
}

/** Every tenth request is bad: by turns a photo that is cut short, and one whose signature is gone. */
async function memory({ bundle, files }: Prepared, threads: number): Promise<string> {
  const good = (await timedPredict(bundle, files.slice(0, 400), threads)).uploads;
  const uploads = Array.from({ length: REQUESTS / READINGS }, (_, i): Upload => {
    const { body } = good[i % good.length];
    if (i % 10 > 0) return good[i % good.length];
    return { body: i % 20 > 0 ? body.subarray(0, body.length / 2) : body.subarray(100) };
  });
  const rows: string[][] = [];
  await withServer(bundle, threads, async ({ send, usage }) => {
    for (let reading = 1; reading <= READINGS; reading++) {
      const started = performance.now();
      await send(uploads, 16);
      const rate = (1000 * uploads.length) / (performance.now() - started);
      const { resident, held } = await usage(true);
      const sizes = [resident, held].map((bytes) => `${(bytes / 1e6).toFixed(1)} MB`);
      rows.push([(reading * uploads.length).toLocaleString('en'), ...sizes, figure(rate)]);
    }
  });
  return markdownTable(['Requests', 'Resident', "Main thread's heap and buffers", 'Per second'], rows);
}

async function timedPredict(bundle: string, images: readonly string[], threads: number) {
  const [cpu, started] = [process.cpuUsage(), performance.now()];
  const { predictions } = await predict({ bundle, images, threads });
  const [{ user, system }, seconds] = [process.cpuUsage(cpu), (performance.now() - started) / 1000];
  const uploads = predictions.map(({ file, label }) => ({ body: readFileSync(file), label }));
  return { seconds, cpuSeconds: (user + system) / 1e6, uploads };
}

function figure(rate: number): string {
  return Number(rate.toPrecision(3)).toLocaleString('en');
}
