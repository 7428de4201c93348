// What encoders do inside a worker thread.
import { chunks, concatenate, InputError, memo, stack, type Tensor, type View } from '@fewfold/core';
import type { ImageSource } from '@fewfold/datasets';
import { Decoder } from '../decode/decode.js';
import { arrange, type ImageFeed, imageShape } from '../onnx/image-input.js';
import { type Session, shapeText } from '../onnx/session.js';
import { pixelsFrom } from '../preprocess/pixels.js';
import { applyView } from '../preprocess/views.js';
import { type Pooling, pool } from './pool.js';

/** How pixels go into a graph. */
export interface Feed extends ImageFeed {
  readonly input: string;
}

/** How an embedding comes out of it. */
export interface Readout extends Pooling {
  readonly output: string;
  /** More to put after it, end to end. */
  readonly appended?: readonly Readout[];
}

export interface Batching {
  readonly size: number;
  /** Fills a short batch up to `size`. */
  readonly pad: boolean;
}

/** One run of a graph over some images, and all that is read from it. */
export interface Pass {
  readonly feed: Feed;
  readonly batching: Batching;
  readonly readouts: readonly Readout[];
}

/** [target][image]. Each image is decoded in full at most once, and preprocessed once for all the views of a plan. */
export async function loadImages(
  sources: readonly ImageSource[],
  targets: readonly { readonly feed: ImageFeed; readonly view: View }[],
): Promise<Float32Array[][]> {
  const plans = targets.map(({ feed }) => JSON.stringify(feed.plan));
  const isShared = new Set(plans).size > 1;
  const images = targets.map((): Float32Array[] => []);
  let previous: Decoder | undefined;
  for (const source of sources) {
    const decoder = new Decoder(source, previous);
    const preprocessed = new Map<string, Promise<Float32Array>>();
    previous = decoder;
    for (const [i, { feed, view }] of targets.entries()) {
      const { plan } = feed;
      const pixels = await memo(preprocessed, plans[i], () => pixelsFrom(decoder, plan, isShared));
      images[i].push(arrange(applyView(pixels, view, plan), feed));
    }
  }
  return images;
}

/** For each readout, [images, …the shape of one embedding]. */
export async function runPass(
  session: Session,
  { feed, batching: { size, pad }, readouts }: Pass,
  images: readonly Float32Array[],
): Promise<Tensor[]> {
  const wanted = [...new Set(readouts.flatMap(partsOf).map(({ output }) => output))];
  const embeddings = readouts.map((): Tensor[] => []);
  for (const batch of chunks(images, size)) {
    const rows = pad ? size : batch.length;
    const { data } = stack(Array.from({ length: rows }, (_, row) => batch[row] ?? batch[0]));
    const outputs = await session.run({ [feed.input]: { shape: [rows, ...imageShape(feed)], data } }, wanted);
    for (const [i, readout] of readouts.entries()) {
      const parts = partsOf(readout).map((part) =>
        byImage(outputs[part.output], rows, session.label)
          .slice(0, batch.length)
          .map((output) => pool(output, part)),
      );
      embeddings[i].push(...batch.map((_, row) => joined(parts.map((part) => part[row]))));
    }
  }
  return embeddings.map((all) => ({
    shape: [images.length, ...all[0].shape],
    data: stack(all.map(({ data }) => data)).data,
  }));
}

function partsOf(readout: Readout): Readout[] {
  return [readout, ...(readout.appended ?? [])];
}

function joined(parts: readonly Tensor[]): Tensor {
  if (parts.length === 1) return parts[0];
  const data = concatenate(parts.map((part) => part.data));
  return { shape: [data.length], data };
}

function byImage({ shape, data }: Tensor, rows: number, label: string): Tensor[] {
  const squeezed = rows === 1 && shape.length === 1;
  if (!squeezed && shape[0] !== rows) {
    throw new InputError(
      `${label} gives an output of shape ${shapeText(shape)} for ${rows} images, so it is not an encoder. ` +
        'For a graph that takes a whole episode, use the scorer type "episode".',
    );
  }
  const [own, width] = [shape.slice(squeezed ? 0 : 1), data.length / rows];
  return Array.from({ length: rows }, (_, row) => ({
    shape: own,
    data: data.subarray(row * width, (row + 1) * width),
  }));
}
