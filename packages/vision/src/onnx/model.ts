import { type Fingerprinted, fingerprintOf, type Graph, memo } from '@fewfold/core';
import type { ModelProto } from '@fewfold/onnx';
import { onWorker, type VisionThread } from '../workers.js';
import { bytesOfModel, graphOf, type ModelFile, modelFromBytes } from './model-file.js';
import type { Runner, Signature } from './session.js';

export interface RuntimeSettings {
  /** An ONNX Runtime execution provider. */
  readonly device: string;
  readonly threads: number;
}

export interface OnnxGraph extends Graph, Fingerprinted {
  readonly file: ModelFile;
}

type Loaded = Map<VisionThread, Promise<Signature>>;

let models = 0;

/** Workers outlive models, so a model that nobody holds any more gives its sessions back. */
const forgotten = new FinalizationRegistry(({ id, loaded }: { id: number; loaded: Loaded }) =>
  unload(id, loaded),
);

/** A thread that has died holds nothing, so its refusal is no fault. */
function unload(id: number, loaded: Loaded): Promise<unknown> {
  const calls = [...loaded.keys()].map((thread) => thread.call('release', id));
  loaded.clear();
  return Promise.allSettled(calls);
}

/** An ONNX file, loaded into each worker thread that comes to need it. */
export class Model implements Runner, Fingerprinted {
  readonly label: string;
  readonly fingerprint: string;
  /** What the workers call it. */
  readonly id = models++;
  readonly #loaded: Loaded = new Map();
  readonly #cuts = new Map<string, Model>();

  constructor(
    readonly file: ModelFile,
    readonly settings: RuntimeSettings,
    private readonly sessionThreads = 1,
  ) {
    this.label = file.label;
    this.fingerprint = fingerprintOf([file.fingerprint, settings.device]);
    forgotten.register(this, { id: this.id, loaded: this.#loaded });
  }

  signature(): Promise<Signature> {
    return onWorker(1, (thread) => this.loadInto(thread));
  }

  /** The part of this graph that gives these tensors, which may lie inside it. With none, the whole. */
  cutTo(tensors?: readonly string[]): Model {
    if (!tensors) return this;
    const outputs = [...new Set(tensors)];
    const fingerprint = fingerprintOf([this.file.fingerprint, outputs]);
    const file = { ...this.file, outputs, fingerprint };
    return memo(this.#cuts, fingerprint, () => new Model(file, this.settings));
  }

  /** The same graph, in a session that shares each operator among all the threads. */
  onAllThreads(): Model {
    return memo(this.#cuts, 'all threads', () => new Model(this.file, this.settings, this.settings.threads));
  }

  /** The graph as data, read anew. */
  proto(): ModelProto {
    return graphOf(this.label, bytesOfModel(this.file).graph);
  }

  readonly run: Runner['run'] = (inputs, wanted) =>
    onWorker(this.settings.threads, async (thread) => {
      await this.loadInto(thread);
      return thread.call('run', { id: this.id, inputs, wanted });
    });

  async graph(): Promise<OnnxGraph> {
    return {
      ...(await this.signature()),
      fingerprint: this.fingerprint,
      file: this.file,
      run: (inputs) => this.run(inputs),
    };
  }

  async release(): Promise<void> {
    await unload(this.id, this.#loaded);
    for (const cut of this.#cuts.values()) await cut.release();
  }

  loadInto(thread: VisionThread): Promise<Signature> {
    const { id, file, settings, sessionThreads: threads } = this;
    return memo(this.#loaded, thread, () =>
      thread.call('open', { id, file, device: settings.device, threads }).catch((error) => {
        this.proto(); // says more, where the file is no ONNX model at all
        throw error;
      }),
    );
  }
}

/** A self-contained graph in memory. */
export function openGraph(label: string, graph: Uint8Array, settings: RuntimeSettings): Promise<Graph> {
  return new Model(modelFromBytes(label, { graph, weights: [] }), settings).graph();
}
