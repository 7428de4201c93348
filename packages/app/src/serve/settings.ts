// What `serve` and `createHandler` have in common: their limits, and how they speak of faults.
import { InputError, messageOf, type Reporter, unknownName } from '@fewfold/core';
import { LIMITS } from '@fewfold/datasets';
import type { HandlerSettings, Limits } from '@fewfold/serve';
import { VERSION } from '../workspace/version.js';

const DEFAULTS = { bodyBytes: 50e6, images: 128, queuedBytes: 250e6, queuedImages: 512, queuedPixels: 1e9 };

export function handlerSettings(
  threads: number,
  limits?: Partial<Limits>,
  reporter?: Reporter,
): HandlerSettings {
  return {
    limits: limitsOf(limits),
    pixelsOf,
    // Two a thread, so that a worker's next call is waiting when it ends one.
    lanes: 2 * threads,
    version: VERSION,
    // A client knows nothing of the scorer or of the batch that it joined.
    reword: (message) =>
      message.replace(/^.*?(?=cannot read image ")/, '').replace('image "(bytes in memory)"', 'the image'),
    onFault: faultReporter(reporter),
  };
}

export function faultReporter(reporter?: Reporter): HandlerSettings['onFault'] {
  return (error) =>
    reporter ? reporter.warn(`a request failed: ${messageOf(error)}`) : console.error(error);
}

function limitsOf(given: Partial<Limits> = {}): Required<Limits> {
  const limits = { ...DEFAULTS };
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(DEFAULTS, key)) throw new InputError(unknownName('limit', key, Object.keys(DEFAULTS)));
    if (value === undefined) continue;
    if (!(Number.isSafeInteger(value) && value >= 1))
      throw new InputError(`the limit "${key}" must be a whole number of at least 1, not ${value}.`);
    limits[key as keyof Limits] = value;
  }
  for (const [one, all] of [
    ['bodyBytes', 'queuedBytes'],
    ['images', 'queuedImages'],
  ] as const) {
    if (limits[one] <= limits[all]) continue;
    throw new InputError(
      `the limit "${one}" (${limits[one]}) is above "${all}" (${limits[all]}), so such a request would never be let in.`,
    );
  }
  return limits;
}

/** How many pixels decoding an image will hold, by its header. */
async function pixelsOf(image: Uint8Array): Promise<number> {
  const { width, height } = await sizeOf(Buffer.from(image.buffer, image.byteOffset, image.length)).catch(
    // It is damaged, which its decoder will say, or uncompressed, so that the limit on bytes covers it.
    () => ({ width: 0, height: 0 }),
  );
  const pixels = Math.abs(width * height);
  // The decoder refuses a larger image by its header, which takes no memory.
  return pixels > LIMITS.pixels ? 0 : pixels;
}

/** Asking sharp about a small PNG would take as long as classifying it, and sharp reads no BMP. */
async function sizeOf(image: Buffer): Promise<{ width: number; height: number }> {
  const start = image.toString('latin1', 0, 4);
  if (start === '\x89PNG') return { width: image.readUInt32BE(16), height: image.readUInt32BE(20) };
  if (start.startsWith('BM')) return { width: image.readInt32LE(18), height: image.readInt32LE(22) };
  const { default: sharp } = await import('sharp');
  return sharp(image, { limitInputPixels: false }).metadata();
}
