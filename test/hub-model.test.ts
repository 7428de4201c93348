// Encoders that are built from the hub's safetensors. FEWFOLD_HUB=1 lets these tests download DINOv2-small.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createRandom, rowsOf, silentReporter, similarity } from '@fewfold/core';
import { openDataset, readSource, sourceOf } from '@fewfold/datasets';
import { buildVit, vitConfigOf } from '@fewfold/onnx';
import { hubModel, ModelResources, modelFromFile } from '@fewfold/vision';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { PYTHON, ROOT, SHARED, shared } from './support/shared.js';
import { fewfold, write } from './support/toy.js';

const cwd = scratch();

describe.skipIf(!process.env.FEWFOLD_HUB)('DINOv2-small from the hub', () => {
  it.skipIf(!SHARED)('leads from init to evaluate and predict', async () => {
    const { train } = await openDataset(shared('data/grocery.zip'), { warn() {} });
    for (const { name, images } of train.filter(({ name }) => /^(Aubergine|Banana|Carrots)$/.test(name))) {
      for (const i of [0, 4]) write(join(cwd, 'photos', name, `${i}.jpg`), readSource(sourceOf(images[i])));
      write(join(cwd, 'new', `${name}.jpg`), readSource(sourceOf(images[9])));
    }
    const run = (...args) => {
      const { status, stdout, stderr } = fewfold(cwd, ...args, '--threads', '1', '--json');
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout);
    };
    expect(run('init', 'photos').encoder.path).toBe('hf:facebook/dinov2-small');
    expect(run('evaluate', '--support', 'photos').scorers.auto.accuracy).toBe(1);
    // A damaged graph is built again.
    truncateSync(
      join(
        cwd,
        'cache',
        readdirSync(join(cwd, 'cache'), { recursive: true }).find((name) => name.endsWith('.onnx')),
      ),
      999,
    );
    const { predictions } = run('predict', '--support', 'photos', 'new');
    expect(predictions.map(({ label }) => label)).toEqual(['Aubergine', 'Banana', 'Carrots']);
  });

  it.skipIf(!PYTHON)(
    "gives transformers' tokens, as do a ViT in float16 and a SwiGLU model in bfloat16",
    async () => {
      const revision = 'ed25f3a31f01632728cabb09d1542f84ab7b0056';
      const published = await hubModel(
        'hf:facebook/dinov2-small',
        revision,
        join(cwd, 'cache/hub'),
        silentReporter,
      );
      const random = createRandom(0, 'pixels');
      const pixels = Float32Array.from({ length: 2 * 3 * 224 * 224 }, () => random.normal());
      write(join(cwd, 'pixels.bin'), new Uint8Array(pixels.buffer));
      execFileSync(PYTHON, [join(ROOT, 'test/support/hub_models.py'), cwd, dirname(published)], {
        stdio: 'pipe',
      });

      const built = (name) => {
        const config = vitConfigOf(JSON.parse(readFileSync(join(cwd, name, 'config.json'), 'utf8')));
        return write(
          join(cwd, `${name}.onnx`),
          buildVit(config, readFileSync(join(cwd, name, 'model.safetensors'))),
        );
      };
      const locate = async (name) => modelFromFile(name === 'published' ? published : built(name));
      const models = new ModelResources({ locate, device: 'cpu', threads: 1, reporter: silentReporter });
      for (const [name, height, width] of [
        ['published', 224, 224],
        ['vit', 16, 16],
        ['swiglu', 12, 20],
      ]) {
        const input = { shape: [2, 3, height, width], data: pixels.slice(0, 6 * height * width) };
        const { shape, data } = (await (await models.graph(name)).run({ pixel_values: input }))
          .last_hidden_state;
        const tokens = (values) => rowsOf({ rows: 2 * shape[1], cols: shape[2], data: values });
        const expected = tokens(
          new Float32Array(new Uint8Array(readFileSync(join(cwd, `${name}.bin`))).buffer),
        );
        const cosines = tokens(data).map(
          (token, i) => similarity([token], [expected[i]], { distance: 'cosine' }).data[0],
        );
        expect(Math.min(...cosines), name).toBeGreaterThan(0.9999);
      }
    },
  );
});

it.each([
  [{ model_type: 'resnet' }, '"model_type": "resnet"'],
  [{ model_type: 'vit', hidden_act: 'relu' }, '"hidden_act": "relu"'],
  [{}, 'no "model_type"'],
  [{ model_type: 'dinov2', hidden_size: 1536, num_hidden_layers: 40 }, 'over 2 GB'],
])('%j is refused before its weights are fetched', (config, message) => {
  expect(() => vitConfigOf(config)).toThrow(message);
});

it('a square size may be given as a list', () => {
  expect(vitConfigOf({ model_type: 'vit', image_size: [32, 32] }).image_size).toBe(32);
  expect(() => vitConfigOf({ model_type: 'vit', image_size: [32, 64] })).toThrow('for square images');
});

it('weights that are damaged, or of another model, are refused', () => {
  const config = vitConfigOf({ model_type: 'vit' });
  const file = (tensors) => {
    const header = Buffer.from(JSON.stringify(tensors));
    return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header]);
  };
  const cut = {
    'embeddings.patch_embeddings.projection.weight': { dtype: 'F32', shape: [4], data_offsets: [0, 16] },
  };
  expect(() => buildVit(config, Buffer.from('<html>Sign in</html>'))).toThrow('not a safetensors file');
  expect(() => buildVit(config, file({}))).toThrow('have no "embeddings.');
  expect(() => buildVit(config, file(cut))).toThrow('cut short');
});
