import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT, SHARED, shared } from '../../../test/support/shared.js';
import { decodeModel, encodeModel } from './proto.js';

const modelsIn = (folder) =>
  readdirSync(folder, { recursive: true }).flatMap((name) =>
    name.endsWith('.onnx') ? join(folder, name) : [],
  );
const models = [...modelsIn(join(ROOT, 'examples')), ...(SHARED ? modelsIn(shared('models')) : [])];

it("writes PyTorch's exports back byte for byte", () => {
  expect(models.length).toBeGreaterThan(2);
  for (const path of models) {
    const bytes = readFileSync(path);
    expect(bytes.equals(encodeModel(decodeModel(bytes))), path).toBe(true);
  }
});

it('keeps a field that the schema does not know', () => {
  const field1000 = Buffer.from('c23e0568656c6c6f', 'hex');
  const bytes = Buffer.concat([readFileSync(models[0]), field1000]);
  expect(bytes.equals(encodeModel(decodeModel(bytes)))).toBe(true);
});

it('refuses bytes that hold no graph', () => {
  expect(() => decodeModel(new Uint8Array(0))).toThrow('no graph');
});
