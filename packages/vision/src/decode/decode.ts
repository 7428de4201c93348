import { badImage, type ImageSource, readSource } from '../image-source.js';
import { LIMITS } from '../limits.js';
import { type Raster, TURNS, turn } from './raster.js';

export interface DecodeOptions {
  readonly orient?: boolean;
  readonly background?: 'white' | 'black' | 'none';
}

export async function decodeImage(source: ImageSource, options: DecodeOptions = {}): Promise<Raster> {
  const raster = source.kind === 'raster' ? source.raster : await decodeBytes(source, options);
  return source.rotation ? turn(raster, TURNS[source.rotation]) : raster;
}

async function decodeBytes(
  source: ImageSource,
  { orient = true, background = 'white' }: DecodeOptions,
): Promise<Raster> {
  const bytes = readSource(source);
  const { default: sharp } = await import('sharp');
  sharp.concurrency(1);
  try {
    const image = sharp(bytes, { ignoreIcc: true, autoOrient: orient, limitInputPixels: LIMITS.pixels });
    const opaque = background === 'none' ? image.removeAlpha() : image.flatten({ background });
    const { data, info } = await opaque.toColourspace('srgb').raw().toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, channels: 3, data };
  } catch (cause) {
    throw badImage(source, cause);
  }
}
