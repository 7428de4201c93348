import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileFault, fingerprintOf, InputError, sha256 } from '@fewfold/core';
import { asBuffer } from '@fewfold/datasets/buffers';
import { cutModel, decodeModel, encodeModel, externalFilesOf, type ModelProto } from '@fewfold/onnx';

/** An ONNX graph, and its external weight files by the names that it gives them. */
export interface ModelBytes {
  readonly graph: Uint8Array;
  readonly weights: readonly { readonly path: string; readonly data: Uint8Array }[];
}

export interface ModelFile {
  /** What messages call it. */
  readonly label: string;
  /** Covers the external weights too. */
  readonly fingerprint: string;
  /** A path, which ONNX Runtime reads itself, or bytes. */
  readonly source: string | ModelBytes;
  /** Tensors to give in place of the graph's outputs. */
  readonly outputs?: readonly string[];
}

export function modelFromFile(path: string): ModelFile {
  return { label: path, fingerprint: fingerprintOfModel(readModel(path)), source: path };
}

export function modelFromBytes(label: string, bytes: ModelBytes): ModelFile {
  // A graph whose weights are not all here would send ONNX Runtime looking for them on the disk.
  withWeights(label, bytes.graph, (name) => {
    const data = bytes.weights.find(({ path }) => path === name)?.data;
    if (!data) throw new Error('it is missing');
    return data;
  });
  return { label, fingerprint: fingerprintOfModel(bytes), source: bytes };
}

export function bytesOfModel({ source }: ModelFile): ModelBytes {
  return typeof source === 'string' ? readModel(source) : source;
}

/** The file as a runtime is to load it. */
export function loadable(file: ModelFile): ModelFile {
  if (!file.outputs) return file;
  const { graph, weights } = bytesOfModel(file);
  return {
    ...file,
    source: { weights, graph: encodeModel(cutModel(graphOf(file.label, graph), file.outputs)) },
  };
}

function fingerprintOfModel({ graph, weights }: ModelBytes): string {
  return fingerprintOf([sha256(graph), weights.map(({ data }) => sha256(data))]);
}

function readModel(path: string): ModelBytes {
  let graph: Buffer;
  try {
    graph = readFileSync(path);
  } catch (cause) {
    throw new InputError(`cannot read the model ${path}: ${fileFault(cause)}.`, { cause });
  }
  return withWeights(path, graph, (name) => readFileSync(join(dirname(path), name)));
}

function withWeights(label: string, graph: Uint8Array, read: (name: string) => Uint8Array): ModelBytes {
  const weights = [...externalSizes(label, graph)].map(([path, size]) => {
    const which = `the external weight file "${path}" of ${label}`;
    let data: Uint8Array;
    try {
      data = read(path);
    } catch (cause) {
      throw new InputError(`cannot read ${which}: ${fileFault(cause)}. Keep it beside the model.`, { cause });
    }
    if (data.length >= size) return { path, data };
    throw new InputError(
      `${which} is truncated: it has ${data.length} bytes of ${size}. Copy or export it again.`,
    );
  });
  return { graph, weights };
}

export function graphOf(label: string, bytes: Uint8Array): ModelProto {
  try {
    return decodeModel(bytes);
  } catch (cause) {
    throw new InputError(`${label} is not an ONNX model. ${guessAt(bytes)}`, { cause });
  }
}

/** The least size of each external weight file. */
export function externalSizes(label: string, bytes: Uint8Array): Map<string, number> {
  // Every external tensor has this key. A warm run of a model without it never loads the schema.
  if (!asBuffer(bytes).includes('location')) return new Map();
  const sizes = externalFilesOf(graphOf(label, bytes));
  const outside = [...sizes.keys()].find((path) => /^[/\\]|(^|[/\\])\.\.([/\\]|$)/.test(path));
  if (outside)
    throw new InputError(`the external weight file "${outside}" of ${label} lies outside its folder.`);
  return sizes;
}

function guessAt(bytes: Uint8Array): string {
  const start = Buffer.from(bytes.subarray(0, 32)).toString('latin1');
  if (start.startsWith('version https://git-lfs')) return 'It is a Git LFS pointer: run "git lfs pull".';
  if (/^(PK|\x80|.{8}\{")/s.test(start))
    return 'It looks like a PyTorch checkpoint: export it first (docs/export.md).';
  return 'It is another kind of file, or it was cut short. Export or copy it again.';
}
