// Between them, the bundles of `self` give weight to every kind of score that it had: distances, cosines, both
// whitenings, profiles and hubness, on grids of maps, on tokens and on the output, over one, two and four views.
import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decodeModel } from '@fewfold/onnx';
import { exportBundle, loadBundle, serve } from 'fewfold';
import { expect, it, onTestFinished } from 'vitest';
import { scratch } from '../support/scratch.js';
import { fixture, readFixture } from './fixtures.js';

const RELEASE = '056ff36';
const bundleOf = (name) => fixture(RELEASE, 'bundles', `${name}.fewfold`);
const photo = (name) => fixture(RELEASE, 'queries', name);
const queries = readdirSync(photo('.')).sort().map(photo);
const released = Object.entries(readFixture(RELEASE, 'answers.json'));

/** An answer is stored as its label and then its probabilities, whose logarithms show small changes. */
function expectAnswers(found, expected) {
  expect(
    found.map(({ label, probabilities }) => [label, ...Object.values(probabilities).map(Math.log)]),
  ).toEqual(
    expected.map(([label, ...row]) => [label, ...row.map((each) => expect.closeTo(Math.log(each), 2.7))]),
  );
}

it.each(released)(
  'the bundle %s answers as it did, also with a new class and when saved again',
  async (name, { answers, grown }) => {
    const classifier = await loadBundle(bundleOf(name));
    expectAnswers(await classifier.classify(queries, { reject: true }), answers);
    await classifier.addClass('yak', [photo('yak-4.png')]);
    expectAnswers(await classifier.classify(queries), grown);
    const path = join(scratch(), 'again.fewfold');
    await classifier.save(path);
    const again = await loadBundle(path);
    expectAnswers(await again.classify(queries), grown);
    await Promise.all([classifier.close(), again.close()]);
  },
);

it.each(released.filter(([, { exports }]) => exports))(
  'the bundle %s still exports, to a graph of the same interface',
  async (name) => {
    const out = join(scratch(), 'out.onnx');
    expect(await exportBundle({ bundle: bundleOf(name), out, images: queries })).toMatchObject({
      passed: true,
    });
    const { graph, metadataProps, opsetImport } = decodeModel(readFileSync(out));
    const describe = ({ name, type: { tensorType } }) => ({
      name,
      type: tensorType.elemType,
      shape: tensorType.shape.dim.map(({ dimParam, dimValue }) => dimParam || Number(dimValue)),
    });
    expect({
      inputs: graph.input.map(describe),
      outputs: graph.output.map(describe),
      metadata: Object.fromEntries(metadataProps.map(({ key, value }) => [key, value])),
      opsets: Object.fromEntries(opsetImport.map(({ domain, version }) => [domain ?? '', Number(version)])),
    }).toMatchObject(readFixture(RELEASE, 'graph.json'));
  },
);

function bodyOf(send) {
  if (!Array.isArray(send)) return send && readFileSync(photo(send));
  const form = new FormData();
  for (const name of send) form.append('image', new Blob([readFileSync(photo(name))]), basename(name));
  return form;
}

it('the server answers each of its routes as it did', async () => {
  const bundle = join(scratch(), 'served.fewfold');
  copyFileSync(bundleOf('boosted'), bundle);
  const server = await serve({ bundle, port: 0, edit: true });
  onTestFinished(() => server.close());
  // The words of an error may change.
  let isEdited = false;
  const loosely = (key, value) => {
    if (key === 'error') return expect.any(String);
    // After an edit, the server now fits the probabilities anew.
    if (key === 'probabilities' && isEdited)
      return Object.fromEntries(Object.keys(value).map((name) => [name, expect.any(Number)]));
    return typeof value === 'number' ? expect.closeTo(value, 3) : value;
  };
  for (const { route, send, token, status, answer } of readFixture(RELEASE, 'routes.json')) {
    isEdited ||= token;
    const [method, path] = route.split(' ');
    const headers = token ? { authorization: `Bearer ${server.token}` } : {};
    const response = await fetch(server.url + path, { method, headers, body: bodyOf(send) });
    expect({ status: response.status, answer: await response.json() }, route).toMatchObject({
      status,
      answer: JSON.parse(JSON.stringify(answer), loosely),
    });
  }
  const { paths } = await (await fetch(`${server.url}/openapi.json`)).json();
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining(['/classify', '/classes', '/examples', '/health']),
  );
  expect((await fetch(server.url)).headers.get('content-type')).toMatch(/^text\/html/);
});
