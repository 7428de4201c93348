import type { Raster } from './raster.js';
import { loadSharp } from './sharp.js';

export async function encodePng({ data, ...raw }: Raster): Promise<Uint8Array> {
  const sharp = await loadSharp();
  const space = raw.channels === 1 ? 'b-w' : 'srgb';
  return sharp(data, { raw }).toColourspace(space).png().toBuffer();
}
