import { LIMITS } from '@fewfold/datasets';

/** How many pixels decoding an image will hold, by its header. */
export async function pixelsOf(image: Uint8Array): Promise<number> {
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
