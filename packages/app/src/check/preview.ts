import { readFileSync, statSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import {
  type ImageRef,
  InputError,
  type Preprocess,
  type Scorer,
  type ScorerType,
  writeAtomically,
} from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { encodePng, imageFeed, type PixelPlan, viewOf } from '@fewfold/vision';
import type { Workspace } from '../workspace/workspace.js';

const MARK = Buffer.from('tEXtSoftware\0fewfold check');

export interface View {
  readonly image: ImageRef;
  readonly plan: PixelPlan;
}

/** Whether a type runs one graph on pixels, as a whole-episode graph does, and needs no encoder. */
export function takesPixels({ options: { required = [] } }: ScorerType): boolean {
  return required.includes('path') && required.includes('preprocess');
}

/** How each model of a scorer takes its pixels: its encoders, and a whole-episode graph. */
export async function plansOf(
  { models, registry }: Workspace,
  scorer: Scorer,
): Promise<Map<string, PixelPlan>> {
  const plans = new Map<string, PixelPlan>();
  for (const { name } of await scorer.encoders()) {
    plans.set(name, (await models.encoder(name)).inspection.feed.plan);
  }
  for (const { name, type, options } of await scorer.family()) {
    if (!takesPixels(registry.scorerType(type).value)) continue;
    const input = (await models.graph(options.path as string)).inputs.find(({ shape }) => shape.length >= 4);
    plans.set(name, imageFeed(options.preprocess as Preprocess, input).plan);
  }
  return plans;
}

/** With several models, each file has its model's name added. Returns the paths. */
export async function writePreviews(path: string, views: ReadonlyMap<string, View>): Promise<string[]> {
  const written: string[] = [];
  for (const [model, { image, plan }] of views) {
    const suffix = views.size > 1 ? `-${model.replace(/[^\w.-]/g, '_')}` : '';
    const file = path.replace(/(\.png)?$/i, `${suffix}.png`);
    // "--preview photo.png" is easily meant as "show me this photo".
    if (statSync(file, { throwIfNoEntry: false })?.isFile() && !readFileSync(file).includes(MARK)) {
      throw new InputError(
        `--preview names a file to write, and ${file} is not an earlier preview. Give another.`,
      );
    }
    writeAtomically(file, marked(await encodePng(await viewOf(sourceOf(image), plan))));
    written.push(file);
  }
  return written;
}

/** Puts `MARK` in as a chunk, after the 33 bytes of the signature and the header. */
function marked(png: Uint8Array): Buffer {
  const [length, checksum] = [Buffer.alloc(4), Buffer.alloc(4)];
  length.writeUInt32BE(MARK.length - 4);
  checksum.writeUInt32BE(crc32(MARK));
  return Buffer.concat([png.subarray(0, 33), length, MARK, checksum, png.subarray(33)]);
}
