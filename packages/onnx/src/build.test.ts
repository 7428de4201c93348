import { describe, expect, it } from 'vitest';
import { runtime } from '../../vision/dist/onnx/runtime.js';
import { buildModel, type OnnxModel } from './build.js';

const { InferenceSession, Tensor } = runtime();

process.env.ORT_DISABLE_TELEMETRY = '1';

const open = (model: OnnxModel) => InferenceSession.create(buildModel(model), { intraOpNumThreads: 1 });

describe('buildModel', () => {
  it('writes element types and named, unnamed and fixed axes', async () => {
    const session = await open({
      inputs: [{ name: 'x', type: 'uint8', shape: ['batch', null, 2] }],
      outputs: [{ name: 'y', type: 'float64', shape: ['batch', null, 2] }],
      nodes: [{ op: 'Cast', inputs: ['x'], outputs: ['y'], attributes: { to: 11 } }],
    });
    expect(session.inputMetadata).toMatchObject([{ name: 'x', type: 'uint8', shape: ['batch', '', 2] }]);
    const { y } = await session.run({ x: new Tensor(Uint8Array.of(1, 255), [1, 1, 2]) });
    expect(y.data).toEqual(Float64Array.of(1, 255));
  });

  it('writes initializers and every kind of attribute, zero and negative values too', async () => {
    const two = { shape: [], data: Float32Array.of(9, 2).subarray(1) };
    const session = await open({
      inputs: [{ name: 'x', shape: [2, 2] }],
      outputs: [{ name: 'y', shape: [2, 3] }],
      initializers: [{ name: 'pads', shape: [4], data: BigInt64Array.of(0n, 0n, 0n, 1n) }],
      nodes: [
        { op: 'LeakyRelu', inputs: ['x'], outputs: ['a'], attributes: { alpha: { float: 0 } } },
        { op: 'Transpose', inputs: ['a'], outputs: ['b'], attributes: { perm: [1, 0] } },
        { op: 'Constant', inputs: [], outputs: ['c'], attributes: { value_floats: Float32Array.of(0.5, 1) } },
        { op: 'Constant', inputs: [], outputs: ['two'], attributes: { value: two } },
        { op: 'Sum', inputs: ['b', 'c', 'two'], outputs: ['d'] },
        { op: 'Flatten', inputs: ['d'], outputs: ['e'], attributes: { axis: -1 } },
        { op: 'Pad', inputs: ['e', 'pads'], outputs: ['y'], attributes: { mode: 'edge' } },
      ],
    });
    const { y } = await session.run({ x: new Tensor(Float32Array.of(1, -2, 3, 4), [2, 2]) });
    expect(Array.from(y.data as Float32Array)).toEqual([3.5, 6, 6, 2.5, 7, 7]);
  });

  it('refuses a fraction as an integer, and data that does not fill its shape', () => {
    const empty = { inputs: [], outputs: [], nodes: [] };
    const node = { op: 'LeakyRelu', inputs: [], outputs: [], attributes: { alpha: 0.5 } };
    expect(() => buildModel({ ...empty, nodes: [node] })).toThrow('{ float: 0.5 }');
    const short = { name: 'w', shape: [2, 2], data: new Float32Array(3) };
    expect(() => buildModel({ ...empty, initializers: [short] })).toThrow('"w" has 3 values');
  });
});
