import { pathToFileURL } from 'node:url';
import { predict } from 'fewfold';
import { expect, it } from 'vitest';
import { releasedProject } from './released/fixtures.js';
import { ROOT } from './support/shared.js';
import { fewfold, write } from './support/toy.js';

const { folder, path, options } = releasedProject();
const config = write(path('own.json'), {
  version: 1,
  encoders: { e: { path: 'vector.onnx', preprocess: {} } },
  scorers: { mine: { type: 'mine' } },
});
const predicting = (module) =>
  fewfold(
    folder,
    'predict',
    'cat.png',
    '--config',
    config,
    '--support',
    'pets.zip',
    '--plugin',
    module,
    '--json',
  );

/** A module whose scorer is made by `create`, with `top` outside any function. */
const moduleOf = (name, top, create) =>
  write(
    path(name),
    `import { classMeans, matrix } from '${pathToFileURL(ROOT)}/api/index.js';
    ${top}
    export default { name: 'mine', scorers: { mine: { role: 'baseline', options: {}, async create(_, context) {
      ${create}
    } } } };`,
  );
const favouring = (name, label) =>
  moduleOf(
    name,
    `const FAVOURITE = ${label};`,
    `const [best] = await context.fitted('best/1', async () => Uint8Array.of(FAVOURITE));
    const adapt = async ({ way }) => ({ score: async ({ length }) => matrix(length, way, (_, c) => Number(c === best)) });
    return { scoreKind: 'logits', adapt };`,
  );

it('fits again once the file of a --plugin is edited', () => {
  const answer = (label) => JSON.parse(predicting(favouring('a.mjs', label)).stdout).predictions[0].label;
  expect([answer(0), answer(1)]).toEqual(['cat', 'dog']);
});

it('runs the edited code in a process that has imported the old', async () => {
  const answer = async (label) => {
    const own = { config, support: path('pets.zip'), pluginModules: [favouring('b.mjs', label)] };
    return (await predict({ ...options, ...own, images: [path('cat.png')] })).predictions[0].label;
  };
  expect([await answer(1), await answer(2)]).toEqual(['dog', 'owl']);
});

it.each([
  ['its own code', '', 'null.length;', /failed: Cannot read.* \(at \S+c\.mjs:4:\d+\)/],
  [
    'a helper that it calls',
    '',
    'classMeans(matrix(1, 1), {});',
    /Pass rowsOf\(matrix\)\. \(at \S+c\.mjs:4:\d+\)/,
  ],
  ['its top level', 'null.length;', '', /cannot load.* \(at \S+c\.mjs:2:\d+\)/],
])("names the plug-in's file and line for a TypeError in %s", (_, top, create, message) => {
  expect(predicting(moduleOf('c.mjs', top, create))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});
