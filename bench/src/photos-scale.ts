// The time and memory of a large support set, apart from its encoder, for docs/classify.md. The images are made up,
// and a shallow network with DINOv2-small's read-outs stands in for the encoder.
// Usage: npm run bench:photos-scale -- [--classes 500] [--shot 10] [--scorer auto]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { audit, evaluate, init, predict } from '@fewfold/app';
import { writeAtomically } from '@fewfold/core';
import { countOf, hardware, runMain, withBench } from './harness/environment.js';
import { transformer, writeClasses } from './harness/made-up.js';
import { duration, markdownTable } from './harness/table.js';

const WIDTH = 384;

await runMain(async () => {
  const text = (value: string) => ({ type: 'string', default: value }) as const;
  const { values } = parseArgs({ options: { classes: text('500'), shot: text('10'), scorer: text('auto') } });
  const [classes, shot] = [countOf('classes', values.classes), countOf('shot', values.shot)];
  await withBench(1, async ({ scratch, threads }) => {
    const [support, encoder] = [join(scratch, 'photos'), join(scratch, 'encoder.onnx')];
    await writeClasses(support, classes, shot);
    writeAtomically(encoder, transformer(WIDTH));
    const options = { config: join(scratch, 'adapters.json'), cacheDir: join(scratch, 'cache'), threads };
    await init({ ...options, support, encoder, pool: 'cls', preprocess: { mean: [0.5] } });
    await predict({ ...options, support, scorer: 'self:backbone', images: [join(support, '0')] }); // fills the cache
    const { scorer } = values;
    const commands = {
      predict: async () =>
        (await predict({ ...options, support, scorer, images: [join(support, '0')] })).scorer,
      evaluate: async () =>
        `accuracy ${(await evaluate({ ...options, support, scorer })).scorers[scorer].accuracy}`,
      audit: async () => `${(await audit({ ...options, support })).labels.length} labels`,
    };
    const rows: string[][] = [];
    for (const [name, command] of Object.entries(commands)) {
      const before = process.cpuUsage();
      const result = await command();
      const { user, system } = process.cpuUsage(before);
      const memory = `${Math.round(process.resourceUsage().maxRSS / 1024)} MB`;
      rows.push([name, duration((user + system) / 1e6), memory, `${result}`]);
    }
    console.log(`${scorer}, ${classes} classes of ${shot} images, on ${hardware()}\n`);
    console.log(markdownTable(['Command', 'CPU time', 'Peak memory so far', 'Result'], rows));
  });
});
