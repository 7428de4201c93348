// Decoding and ONNX Runtime both block their thread, so they run here and never on the caller's.
import { answerCalls, messageOf } from '@fewfold/core';
import type { ImageSource } from '@fewfold/datasets';
import pLimit from 'p-limit';
import { Decoder, readLevels } from './decode/decode.js';
import { extentOf, type ImageExtent } from './decode/levels.js';
import { embedAll, loadImages, type Recipe } from './encoder/embed-batch.js';
import type { ImageFeed } from './onnx/image-input.js';
import { loadable, type ModelFile } from './onnx/model-file.js';
import { openSession, type Session, type Signature, type Tensors } from './onnx/session.js';

type OpenRequest = { id: number; file: ModelFile; device: string; threads: number };
type RunRequest = { id: number; inputs: Tensors; wanted?: readonly string[] };
type EmbedRequest = { sources: ImageSource[]; recipes: (Recipe & { id: number })[] };

const sessions = new Map<number, Session>();
const sessionOf = (id: number): Session => sessions.get(id) as Session;

/** Calls overlap while sharp works. Their decoding takes turns, so that a thread holds one full-size image at a time. */
const inTurn = pLimit(1);

const methods = {
  async open({ id, file, device, threads }: OpenRequest): Promise<Signature> {
    const session = await openSession(loadable(file), device, threads);
    sessions.set(id, session);
    return { inputs: session.inputs, outputs: session.outputs };
  },
  async release(id: number): Promise<void> {
    await sessions.get(id)?.release();
    sessions.delete(id);
  },
  run: ({ id, inputs, wanted }: RunRequest) => sessionOf(id).run(inputs, wanted),
  pixels: async ({ sources, feed }: { sources: ImageSource[]; feed: ImageFeed }) =>
    (await inTurn(() => loadImages(sources, [{ feed, view: 'plain' }])))[0],
  embed: ({ sources, recipes }: EmbedRequest) =>
    embedAll(recipes, (targets) => inTurn(() => loadImages(sources, targets)), sessionOf),
  async extents(sources: ImageSource[]): Promise<ImageExtent[]> {
    const found: ImageExtent[] = [];
    for (const source of sources) {
      // A damaged image is reported when it is decoded.
      const levels = await readLevels(source).catch(() => undefined);
      if (levels) found.push({ name: source.name, white: levels.white, extent: extentOf(levels) });
    }
    return found;
  },
  /** Why each image cannot be decoded, or null where it can. */
  async faults(sources: ImageSource[]): Promise<(string | null)[]> {
    const faults: (string | null)[] = [];
    let previous: Decoder | undefined;
    for (const source of sources) {
      // The boxes of one image share its decoding.
      const decoder = new Decoder(source, previous);
      previous = decoder;
      faults.push(await inTurn(() => decoder.full({})).then(() => null, messageOf));
    }
    return faults;
  },
};

export type WorkerMethods = typeof methods;

answerCalls(methods);
