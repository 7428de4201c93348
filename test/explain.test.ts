import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type AttentionMap,
  definePlugin,
  type ExplainOptions,
  explain,
  type ImageRef,
  type LimeMap,
  matrix,
  type ScorerType,
} from '@fewfold/app';
import { createRandom } from '@fewfold/core';
import { encodePng } from '@fewfold/vision';
import sharp from 'sharp';
import { beforeAll, describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';

const SIDE = 28;
/** Where the scorer looks in the first image and in the second. They differ, so a swap or a transpose shows. */
const PATCHES = [
  { top: 4, left: 16 },
  { top: 18, left: 6 },
];
const inPatch = (image: number, y: number, x: number, margin = 0): boolean =>
  [y - PATCHES[image].top, x - PATCHES[image].left].every(
    (offset) => offset >= -margin && offset < 6 + margin,
  );

/** Multiplies the brightness of the two patches by `sign`, and sees nothing else. */
const patch: ScorerType = {
  role: 'baseline',
  options: {
    properties: { sign: { default: 1 }, scoreKind: { default: 'logits' }, traits: { type: 'object' } },
  },
  create({ sign, scoreKind, traits }, context) {
    const brightness = async (image: ImageRef, which: number): Promise<number> => {
      const { data } = await context.pixels([image], { color: 'gray', resize: [SIDE, SIDE] });
      return data.reduce(
        (sum, level, i) => sum + (inPatch(which, Math.floor(i / SIDE), i % SIDE) ? level / 36 : 0),
        0,
      );
    };
    return {
      scoreKind,
      traits,
      adapt: async ({ images }) => ({
        async score([query]) {
          const score = sign * (await brightness(images[0], 0)) * (await brightness(query, 1));
          return matrix(1, 1, () => score);
        },
      }),
    };
  },
};

const cwd = scratch();
const images = [join(cwd, 'a.png'), join(cwd, 'b <&>.png')] as const;
const run = (options: Partial<ExplainOptions>) =>
  explain({
    images,
    scorer: 'patch',
    config: join(cwd, 'adapters.json'),
    cacheDir: join(cwd, 'cache'),
    threads: 1,
    plugins: [definePlugin({ name: 'synthetic', scorers: { patch } })],
    ...options,
  });

beforeAll(async () => {
  // Both images have both bright patches on dim blocks, so a method cannot pass by finding what is bright.
  for (const [i, file] of images.entries()) {
    const data = Uint8Array.from({ length: SIDE * SIDE }, (_, pixel) => {
      const [y, x] = [Math.floor(pixel / SIDE), pixel % SIDE];
      return inPatch(0, y, x) || inPatch(1, y, x) ? 255 : createRandom(i, `${y >> 2},${x >> 2}`).int(120);
    });
    writeFileSync(file, await encodePng({ width: SIDE, height: SIDE, channels: 1, data }));
  }
  const scorers = {
    patch: { type: 'patch' },
    against: { type: 'patch', sign: -1 },
    constant: { type: 'patch', sign: 0 },
    shares: { type: 'patch', scoreKind: 'probabilities' },
    baked: { type: 'patch', traits: { way: 5 } },
    batched: { type: 'patch', traits: { transductive: true } },
    team: { type: 'ensemble', members: ['patch', 'against'] },
  };
  writeFileSync(join(cwd, 'adapters.json'), JSON.stringify({ version: 1, scorers }));
});

/** The colour of the picture at the centre of an image's patch, in a scorer's column. */
async function colourAt(file: string, column: number, image: number): Promise<number[]> {
  const left = 20 + 300 * column + 10 * (PATCHES[image].left + 3) + 3;
  const top = 88 + 314 * image + 10 * (PATCHES[image].top + 3);
  return [...(await sharp(file).extract({ left, top, width: 1, height: 1 }).raw().toBuffer())];
}

describe('on a scorer that looks at one patch of each image', () => {
  it('attention is highest in that patch, and is 0 wherever its window misses it', async () => {
    const out = join(cwd, 'attention.png');
    const { scorers, warnings } = await run({ out });
    expect(scorers.patch.score).toBeCloseTo(1, 5);
    expect(warnings).toEqual([]);
    for (const [image, { weights }] of (scorers.patch.maps as AttentionMap[]).entries()) {
      const cells = weights.flatMap((row, y) => row.map((weight, x) => ({ weight, y: 2 * y, x: 2 * x })));
      expect(cells.filter(({ weight }) => weight !== 0)).toEqual(
        cells.filter(({ y, x }) => inPatch(image, y, x, 2)),
      );
      const [best] = cells.sort((a, b) => b.weight - a.weight);
      expect(best).toMatchObject({ y: PATCHES[image].top + 2, x: PATCHES[image].left + 2 });
      const [red, , blue] = await colourAt(out, 1, image);
      expect(red - blue).toBeGreaterThan(100);
    }
  });

  it('LIME puts its weight on that patch: green where it raises the score, and red where it lowers it', async () => {
    const out = join(cwd, 'lime.png');
    const { scorers } = await run({ method: 'lime', scorer: 'patch,against', samples: 300, out });
    for (const [column, [name, sign]] of Object.entries({ patch: 1, against: -1 }).entries()) {
      for (const [image, { segments, weights, fit }] of (scorers[name].maps as LimeMap[]).entries()) {
        const own = segments[PATCHES[image].top][PATCHES[image].left];
        const total = weights.reduce((sum, weight) => sum + Math.abs(weight), 0);
        expect(segments.flat().filter((segment) => segment === own)).toHaveLength(36);
        expect((sign * weights[own]) / total).toBeGreaterThan(0.9);
        expect(fit).toBeGreaterThan(0.99);
        const [red, green] = await colourAt(out, column + 1, image);
        expect(sign * (green - red)).toBeGreaterThan(30);
      }
    }
  });
});

it.each([
  [{ scorer: 'constant' }, 'scorer "constant" cannot score a pair: with one class it answers 0 whatever'],
  [{ scorer: 'shares' }, 'cannot score a pair: it gives probabilities'],
  [{ scorer: 'baked' }, 'cannot score a pair: it runs 5-way tasks only'],
  [{ scorer: 'batched' }, 'batch statistics'],
  [{ scorer: 'team' }, 'Explain its members.'],
  [{ scorer: ',' }, 'name at least one scorer'],
  [{ method: 'lim' as 'lime' }, 'Did you mean "lime"?'],
  [{ samples: 500 }, '--samples is for --method lime'],
  [{ method: 'lime', samples: 3 }, 'at least 200'],
  [{ out: 'x.jpg' }, 'must end in .png or .svg'],
  [{ out: images[1] }, 'which is an input'],
  [{ images: [images[0], join(cwd, 'adapters.json')] }, 'cannot read image'],
] as const)('explain refuses %o plainly', async (options, message) => {
  await expect(run(options)).rejects.toThrow(message);
});

it('the command labels its picture, and prints the weights of an ONNX scorer as JSON', () => {
  const args = ['explain', 'a.png', 'b <&>.png', '--scorer', 'protonet', '--out', 'e.svg', '--json'];
  const flags = ['--config', join(ROOT, 'adapters.json'), '--cache-dir', 'cache', '--threads', '1'];
  const { stdout } = spawnSync(process.execPath, [join(ROOT, 'api/bin.js'), ...args, ...flags], {
    cwd,
    encoding: 'utf8',
  });
  const { scorers, ...rest } = JSON.parse(stdout);
  expect(rest).toEqual({ version: 1, method: 'attention', images: ['a.png', 'b <&>.png'], warnings: [] });
  expect(scorers.protonet.maps.map(({ weights }: AttentionMap) => weights.flat().length)).toEqual([196, 196]);
  expect(readFileSync(join(cwd, 'e.svg'), 'utf8')).toMatch(/>b &#60;&#38;&#62;\.png<.*>protonet</s);
});
