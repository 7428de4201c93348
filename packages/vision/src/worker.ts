// Decoding and ONNX Runtime both block their thread, so they run here and never on the caller's.
import { messageOf, serve, type Tensor } from '@fewfold/core';
import { decodeImage } from './decode/decode.js';
import { type Batching, embedPixels, loadImages, type Wiring } from './encoder/embed-batch.js';
import type { ImageSource } from './image-source.js';
import type { ImageFeed } from './onnx/image-input.js';
import type { ModelFile } from './onnx/model-file.js';
import { Session, type Signature } from './onnx/session.js';

type Embedding = { id: number; wiring: Wiring; batching: Batching };

const sessions = new Map<number, Session>();
const sessionOf = (id: number): Session => sessions.get(id) as Session;

const methods = {
  async open({ id, file, device }: { id: number; file: ModelFile; device: string }): Promise<Signature> {
    const session = await Session.open(file, device);
    sessions.set(id, session);
    return { inputs: session.inputs, outputs: session.outputs };
  },
  async release(id: number): Promise<void> {
    await sessions.get(id)?.release();
    sessions.delete(id);
  },
  run: ({ id, inputs }: { id: number; inputs: Readonly<Record<string, Tensor>> }) =>
    sessionOf(id).run(inputs),
  pixels: ({ sources, feed }: { sources: ImageSource[]; feed: ImageFeed }) => loadImages(sources, feed),
  embedPixels: ({ id, wiring, batching, images }: Embedding & { images: Float32Array[] }) =>
    embedPixels(sessionOf(id), wiring, images, batching),
  embed: async ({
    id,
    wiring,
    batching,
    sources,
    mirror,
  }: Embedding & { sources: ImageSource[]; mirror: boolean }) =>
    embedPixels(sessionOf(id), wiring, await loadImages(sources, wiring, mirror), batching),
  /** Why each image cannot be decoded, or null where it can. */
  async faults(sources: ImageSource[]): Promise<(string | null)[]> {
    const faults: (string | null)[] = [];
    for (const source of sources) faults.push(await decodeImage(source).then(() => null, messageOf));
    return faults;
  },
};

export type WorkerMethods = typeof methods;

serve(methods);
