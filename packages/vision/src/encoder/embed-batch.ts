// What an encoder does inside a worker thread.
import { chunks, InputError, stack, type Tensor } from '@fewfold/core';
import type { ImageSource } from '../image-source.js';
import { arrange, type ImageFeed, imageShape } from '../onnx/image-input.js';
import { type Session, shapeText } from '../onnx/session.js';
import { loadPixels } from '../preprocess/pixels.js';
import { type Pooling, pool } from './pool.js';

/** How pixels go into a graph, and embeddings come out. */
export interface Wiring extends ImageFeed {
  readonly input: string;
  readonly output: string;
  readonly pool?: Pooling;
}

export interface Batching {
  readonly size: number;
  /** Fills a short batch up to `size`. */
  readonly pad: boolean;
}

export async function loadImages(sources: readonly ImageSource[], feed: ImageFeed, mirror = false) {
  const images: Float32Array[] = [];
  for (const source of sources) images.push(arrange(await loadPixels(source, feed.plan), feed, mirror));
  return images;
}

/** Returns [images, …the shape of one embedding]. */
export async function embedPixels(
  session: Session,
  wiring: Wiring,
  images: readonly Float32Array[],
  { size, pad }: Batching,
): Promise<Tensor> {
  const embeddings: Tensor[] = [];
  for (const batch of chunks(images, size)) {
    const rows = pad ? size : batch.length;
    const { data } = stack(Array.from({ length: rows }, (_, row) => batch[row] ?? batch[0]));
    const outputs = await session.run(
      { [wiring.input]: { shape: [rows, ...imageShape(wiring)], data } },
      wiring.output,
    );
    const output = outputs[wiring.output];
    const squeezed = rows === 1 && output.shape.length === 1;
    if (!squeezed && output.shape[0] !== rows) {
      throw new InputError(
        `${session.label} gives an output of shape ${shapeText(output.shape)} for ${rows} images, so it is not ` +
          'an encoder. For a graph that takes a whole episode, use the scorer type "episode".',
      );
    }
    const [shape, width] = [output.shape.slice(squeezed ? 0 : 1), output.data.length / rows];
    for (let row = 0; row < batch.length; row++) {
      embeddings.push(
        pool({ shape, data: output.data.subarray(row * width, (row + 1) * width) }, wiring.pool),
      );
    }
  }
  return {
    shape: [images.length, ...embeddings[0].shape],
    data: stack(embeddings.map(({ data }) => data)).data,
  };
}
