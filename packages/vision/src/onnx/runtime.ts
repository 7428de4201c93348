import { createRequire } from 'node:module';
import { join } from 'node:path';
import { InputError, messageOf, once, unknownName } from '@fewfold/core';
import type * as Ort from 'onnxruntime-common';
import { adviceOnLoading, whatIsMissing } from './missing-libraries.js';
import type { ModelFile } from './model-file.js';

type Runtime = typeof Ort & { listSupportedBackends(): { name: string }[]; binaries: string };

const DEVICES = ['cpu', 'cuda', 'tensorrt', 'webgpu', 'coreml', 'dml', 'qnn'];

/** By way of the package's root, so that it is found from `src` as from `dist`. */
const CARRIED_COPY = '../../dist/vendor/ort/dist/index.js';

/** npm drops onnxruntime-node when its CUDA download fails, so a CPU copy for Linux x64 ships with fewfold. */
export const runtime: () => Runtime = once(() => {
  const require = createRequire(import.meta.url);
  const failures: string[] = [];
  for (const name of ['onnxruntime-node', CARRIED_COPY]) {
    try {
      const ort: Runtime = require(name);
      ort.env.logLevel = 'fatal'; // errors reach us as exceptions
      const binaries = join(require.resolve(name), '../../bin/napi-v6', process.platform, process.arch);
      return { ...ort, binaries };
    } catch (error) {
      failures.push(messageOf(error).split('\n')[0]);
    }
  }
  throw new InputError(
    `ONNX Runtime does not load on ${process.platform} ${process.arch}: ${failures[0]}. ` +
      adviceOnLoading(failures.join(' '), process.platform),
  );
});

/** A session has one thread unless it is for lone images, since sharing images out between workers is faster. */
export async function createSession(
  { label, source }: ModelFile,
  device: string,
  threads: number,
): Promise<Ort.InferenceSession> {
  if (!DEVICES.includes(device)) throw new InputError(unknownName('device', device, DEVICES));
  const { InferenceSession, listSupportedBackends, binaries } = runtime();
  const cannotStart = (reason: string): InputError =>
    new InputError(`the device "${device}" cannot start: ${reason}. Mend that, or use --device cpu.`);
  if (!listSupportedBackends().some(({ name }) => name === device)) {
    throw cannotStart(`ONNX Runtime has no such provider on ${process.platform} ${process.arch}`);
  }
  const create = (provider: string): Promise<Ort.InferenceSession> => {
    const options: Ort.InferenceSession.SessionOptions = {
      executionProviders: [provider],
      intraOpNumThreads: threads,
      // Or its threads would go on taking the cores from the next image's decoding.
      extra: { session: { force_spinning_stop: '1' } },
      interOpNumThreads: 1,
      logSeverityLevel: 4,
      enableMemPattern: provider !== 'dml', // DirectML does not support it
    };
    return typeof source === 'string'
      ? InferenceSession.create(source, options)
      : InferenceSession.create(source.graph, { ...options, externalData: source.weights });
  };
  try {
    return await create(device);
  } catch (error) {
    const reason = reasonOf(error);
    const loadsOnCpu = device !== 'cpu' && (await create('cpu').then(Boolean, () => false));
    const lacksLibrary = process.platform === 'linux' && reason.includes('Failed to load shared library');
    if (loadsOnCpu) throw cannotStart((lacksLibrary && whatIsMissing(device, binaries)) || reason);
    throw new InputError(`cannot load the model ${label}: ${reason}.${adviceOn(reason)}`);
  }
}

/** ONNX Runtime's message on one line, without the places in its own source. */
export function reasonOf(error: unknown): string {
  return messageOf(error)
    .replace(/^Load model from .* failed:/, '')
    .replace(/\S+\.(?:cc|h|cpp):\d+ .*?\)(?: const)? (?=[A-Z[])/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^ |[ .]+$/g, '');
}

function adviceOn(reason: string): string {
  if (/IR version|opset/i.test(reason))
    return ' It is too new for this ONNX Runtime: export it with opset 17.';
  if (/Could not find an implementation/.test(reason))
    return ' If its weights are float64, export it as float32.';
  return '';
}
