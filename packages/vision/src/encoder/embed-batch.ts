// From images to embeddings, with no thought of threads or stores.
import {
  chunks,
  concatenate,
  groupBy,
  InputError,
  meanOf,
  memo,
  stack,
  type Tensor,
  type Vector,
  type View,
} from '@fewfold/core';
import type { ImageSource } from '@fewfold/datasets';
import { Decoder } from '../decode/decode.js';
import { arrange, type Feed, type ImageFeed, imageShape } from '../onnx/image-input.js';
import { type Runner, shapeText } from '../onnx/session.js';
import { pixelsFrom } from '../preprocess/pixels.js';
import { applyView } from '../preprocess/views.js';
import { type Readout, readOut } from './pool.js';

/** How one encoder makes its embeddings. */
export interface Recipe {
  readonly feed: Feed;
  /** Their embeddings are averaged. */
  readonly views: readonly View[];
  readonly readouts: readonly Readout[];
  readonly batchSize: number;
  /** Whether a short batch is filled up to that size. */
  readonly pad: boolean;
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

/** For each recipe, the embeddings of the images that `load` gives, end to end. A graph runs once for all that read it. */
export async function embedAll(
  recipes: readonly (Recipe & { readonly id: number })[],
  load: (targets: { feed: Feed; view: View }[]) => Promise<Float32Array[][]>,
  graphOf: (id: number) => Runner,
): Promise<Vector[]> {
  const readers = recipes.map((recipe) =>
    recipe.views.map((view) => ({ ...recipe, view, read: [] as Vector[] })),
  );
  const byPass = groupBy(readers.flat(), ({ id, feed, view, batchSize, pad }) =>
    JSON.stringify([id, feed, view, batchSize, pad]),
  );
  const passes = [...byPass.values()];
  const images = await load(passes.map(([first]) => first));
  for (const [i, sharing] of passes.entries()) {
    const [{ id, feed, batchSize, pad }] = sharing;
    const wanted = sharing.flatMap(({ readouts }) => readouts);
    for (const batch of chunks(images[i], batchSize)) {
      const rows = pad ? batchSize : batch.length;
      const outputs = await runBatch(graphOf(id), feed, batch, wanted, rows);
      for (const { readouts, read } of sharing) read.push(...readOut(outputs, readouts));
    }
  }
  return readers.map((views) => meanOf(views.map(({ read }) => concatenate(read))));
}

/** [image][output], from one run on a batch of `rows`, which the first image fills up. */
export async function runBatch(
  graph: Runner,
  feed: Feed,
  images: readonly Float32Array[],
  wanted: readonly { readonly output: string }[],
  rows: number = images.length,
): Promise<Record<string, Tensor>[]> {
  const names = [...new Set(wanted.map(({ output }) => output))];
  const filled = Array.from({ length: rows }, (_, row) => images[row] ?? images[0]);
  const batch = { shape: [rows, ...imageShape(feed)], data: stack(filled).data };
  const outputs = await graph.run({ [feed.input]: batch }, names);
  const rowOf = ({ shape, data }: Tensor, row: number): Tensor => {
    const squeezed = rows === 1 && shape.length === 1;
    if (!squeezed && shape[0] !== rows) {
      throw new InputError(
        `${graph.label} gives an output of shape ${shapeText(shape)} for ${rows} images, so it is not an encoder. ` +
          'For a graph that takes a whole episode, use the scorer type "episode".',
      );
    }
    const width = data.length / rows;
    const own = data.subarray(row * width, (row + 1) * width);
    return { shape: squeezed ? shape : shape.slice(1), data: own };
  };
  return images.map((_, row) => Object.fromEntries(names.map((name) => [name, rowOf(outputs[name], row)])));
}
