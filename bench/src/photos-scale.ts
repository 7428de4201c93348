// The time and memory of a large support set, apart from its encoder, for docs/classify.md. The images are made up,
// and a projection to DINOv2-small's width stands in for the encoder.
// Usage: npm run bench:photos-scale -- [--classes 500] [--shot 40] [--scorer auto]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { audit, embed, evaluate, init, predict } from '@fewfold/app';
import { createRandom, writeAtomically } from '@fewfold/core';
import { buildModel } from '@fewfold/onnx';
import { encodePng } from '@fewfold/vision';
import { countOf, hardware, runMain, withBench } from './harness/environment.js';
import { duration, markdownTable } from './harness/table.js';

const [SIDE, WIDTH] = [16, 384];
const PIXELS = 3 * SIDE * SIDE;

await runMain(async () => {
  const text = (value: string) => ({ type: 'string', default: value }) as const;
  const { values } = parseArgs({ options: { classes: text('500'), shot: text('40'), scorer: text('auto') } });
  const [classes, shot] = [countOf('classes', values.classes), countOf('shot', values.shot)];
  await withBench(1, async ({ scratch, threads }) => {
    const [support, encoder] = [join(scratch, 'photos'), join(scratch, 'projection.onnx')];
    await writeClasses(support, classes, shot);
    writeAtomically(encoder, projection());
    const options = { config: join(scratch, 'adapters.json'), cacheDir: join(scratch, 'cache'), threads };
    await init({ ...options, support, encoder, preprocess: { mean: [0.5] } });
    await embed({ ...options, data: support });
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

/** Each image is its class's pattern under noise, enough of it that no scorer is always right. */
async function writeClasses(folder: string, classes: number, shot: number): Promise<void> {
  const random = createRandom(0, 'images');
  for (let label = 0; label < classes; label++) {
    const pattern = Array.from({ length: PIXELS }, () => 128 + 10 * random.normal());
    for (let i = 0; i < shot; i++) {
      const data = new Uint8Array(Uint8ClampedArray.from(pattern, (level) => level + 30 * random.normal()));
      writeAtomically(
        join(folder, `${label}`, `${i}.png`),
        await encodePng({ width: SIDE, height: SIDE, channels: 3, data }),
      );
    }
  }
}

/** Its features fall off in size, as those of a real encoder do. */
function projection(): Uint8Array {
  const random = createRandom(0, 'weights');
  const data = new Float32Array(PIXELS * WIDTH).map((_, i) => random.normal() / Math.sqrt(10 + (i % WIDTH)));
  return buildModel({
    inputs: [{ name: 'images', shape: ['batch', 3, SIDE, SIDE] }],
    outputs: [{ name: 'embedding', shape: ['batch', WIDTH] }],
    initializers: [{ name: 'weights', shape: [PIXELS, WIDTH], data }],
    nodes: [
      { op: 'Flatten', inputs: ['images'], outputs: ['flat'] },
      { op: 'MatMul', inputs: ['flat', 'weights'], outputs: ['embedding'] },
    ],
  });
}
