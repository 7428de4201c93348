import { Worker } from 'node:worker_threads';
import { bundle, loadBundle } from 'fewfold';
import { expect, it, onTestFinished, vi } from 'vitest';
import { petProject } from './support/pets.js';
import { toyEncoder, write } from './support/toy.js';

it('gives lone images all the threads from the second on, and the same answers', async () => {
  const { toy, support, images } = await petProject();
  write(toy.path('a.onnx'), toyEncoder(1, { input: { shape: [1, 3, 8, 8] } }));
  const { out } = await bundle({ ...toy.options, scorer: 'protonet', support, out: toy.path('b.fewfold') });
  const classifier = await loadBundle(out, { threads: 2 });
  const together = await classifier.classify(images);

  const posted = vi.spyOn(Worker.prototype, 'postMessage');
  onTestFinished(() => posted.mockRestore());
  const opened = [];
  for (const [i, image] of images.entries()) {
    expect(await classifier.classify(image)).toEqual(together[i]);
    opened.push(
      posted.mock.calls.flatMap(([{ method, argument }]) => (method === 'open' ? argument.threads : [])),
    );
  }
  expect(opened).toEqual([[], [2], [2], [2]]);
});
