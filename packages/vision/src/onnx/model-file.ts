import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileFault, fingerprintOf, InputError, sha256 } from '@fewfold/core';
import type { Reader } from 'protobufjs';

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

export function weightFilesOf(label: string, graph: Uint8Array): string[] {
  return [...externalSizes(label, graph).keys()];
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

/** The fields of onnx.proto that lead to tensors: for each message, field number → message. */
const PATHS: Record<string, Record<number, string>> = {
  model: { 7: 'graph', 25: 'function' },
  function: { 7: 'node' },
  graph: { 1: 'node', 5: 'tensor' },
  node: { 5: 'attribute' },
  attribute: { 5: 'tensor', 6: 'graph', 10: 'tensor', 11: 'graph' },
};
const EXTERNAL_DATA = 13;

/** The least size of each external weight file. */
function externalSizes(label: string, bytes: Uint8Array): Map<string, number> {
  const protobuf = createRequire(import.meta.url)('protobufjs/minimal') as { Reader: typeof Reader };
  const fieldsOf = (message: Uint8Array): [number, Uint8Array][] => {
    const fields: [number, Uint8Array][] = [];
    for (const reader = protobuf.Reader.create(message); reader.pos < reader.len; ) {
      const tag = reader.uint32();
      if ((tag & 7) === 2) fields.push([tag >>> 3, reader.bytes()]);
      else reader.skipType(tag & 7);
    }
    return fields;
  };
  const sizes = new Map<string, number>();
  const visit = (kind: string, message: Uint8Array): void => {
    const fields = fieldsOf(message);
    if (kind === 'model' && !fields.some(([field]) => field === 7)) throw new Error('it has no graph');
    for (const [field, content] of fields) if (PATHS[kind]?.[field]) visit(PATHS[kind][field], content);
    if (kind !== 'tensor') return;
    const entries = fields.filter(([field]) => field === EXTERNAL_DATA);
    const pairs = entries.map(([, entry]) => fieldsOf(entry).map(([, text]) => Buffer.from(text).toString()));
    const { location, offset = 0, length = 0 } = Object.fromEntries(pairs);
    if (location) sizes.set(location, Math.max(sizes.get(location) ?? 0, Number(offset) + Number(length)));
  };
  try {
    visit('model', bytes);
  } catch (cause) {
    throw new InputError(`${label} is not an ONNX model. ${guessAt(bytes)}`, { cause });
  }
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
