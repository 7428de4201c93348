import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs, { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { bundle, createHandler, evaluate, loadBundle, predict, serve } from 'fewfold';
import sharp from 'sharp';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { fixture } from './released/fixtures.js';
import { petProject, photo } from './support/pets.js';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import { BIN, TOY_CONFIG, write, writeClasses } from './support/toy.js';

const { toy, support, images, withVal } = await petProject();
const pets = (await bundle({ ...withVal, scorer: 'protonet', keep: 0.8, out: toy.path('pets.fewfold') })).out;
const [cat, dog, owl, yak] = images.map((path) => readFileSync(path));

function copyOf(path) {
  const copy = join(scratch(), 'b.fewfold');
  copyFileSync(path, copy);
  return copy;
}

function formOf(...files) {
  const form = new FormData();
  for (const [i, file] of files.entries()) form.append('image', new Blob([file]), `${i}.png`);
  return form;
}

async function serving(options) {
  const warnings = [];
  const reporter = { warn: (message) => warnings.push(message), progress: expect.unreachable };
  const server = await serve({ bundle: pets, port: 0, reporter, ...options });
  onTestFinished(server.close);
  const call = async (method, path, body?) => {
    const headers = { authorization: `Bearer ${server.token}` };
    const response = await fetch(`${server.url}${path}`, { method, headers, body });
    return { status: response.status, ...(await response.json()) };
  };
  return {
    ...server,
    warnings,
    call,
    classify: (body, query = '') => call('POST', `/classify${query}`, body),
  };
}

async function started(args, env?) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  onTestFinished(() => child.kill('SIGKILL'));
  return { child, printed: `${(await once(child.stdout, 'data'))[0]}` };
}

function spyOn(...target) {
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  return vi.spyOn(...target);
}

describe('serve', () => {
  it.each([
    ['', {}],
    ['?reject', { reject: true }],
    ['?keep=0.8', { keep: 0.8 }],
  ])(
    'answers "%s" as predict does, to many clients at once with bad images among them',
    async (query, rejection) => {
      const { classify } = await serving({});
      const { predictions } = await predict({ bundle: pets, images, ...rejection });
      const expected = predictions.map(({ label, probabilities }) => ({
        status: 200,
        label,
        probabilities: Object.fromEntries(
          Object.entries(probabilities).map(([name, p]) => [name, expect.closeTo(p, 4)]),
        ),
      }));
      const refusal = { status: 400, error: expect.stringMatching(/^cannot read the image: it is/) };
      const bodies = Array(8)
        .fill([cat, dog, owl, yak, 'no image', cat.subarray(0, 60)])
        .flat();
      expect(await Promise.all(bodies.map((body) => classify(body, query)))).toEqual(
        Array(8)
          .fill([...expected, refusal, refusal])
          .flat(),
      );
      expect(expected[3].label === null).toBe(query !== '');
    },
  );

  it.each(['png', 'jpeg', 'webp', 'tiff'])(
    'counts the pixels of a %s before it decodes them',
    async (format) => {
      const { classify } = await serving({ limits: { queuedPixels: 63 } });
      const image = await sharp(cat).toFormat(format).toBuffer();
      expect(await classify(image)).toEqual({ status: 413, error: expect.stringContaining('63 pixels') });
    },
  );

  it('goes on after a worker has died', async () => {
    const { classify } = await serving({});
    await classify(cat);
    const kill = spyOn(Worker.prototype, 'postMessage').mockImplementationOnce(function () {
      void this.terminate();
    });
    const answers = await Promise.all([cat, dog, owl].map((image) => classify(image)));
    expect(kill.mock.contexts[0].threadId).toBe(-1);
    expect(answers.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(2);
    expect(await classify(dog)).toMatchObject({ label: 'dog' });
  });

  it('knows that batch statistics make answers depend on each other', async () => {
    const encoders = { a: { ...TOY_CONFIG.encoders.a, batchStatistics: true } };
    const { out } = await bundle({
      ...toy.amended({ encoders }),
      scorer: 'protonet',
      support,
      out: toy.path('t'),
    });
    expect(await (await serving({ bundle: out })).call('GET', '/classes')).toMatchObject({
      transductive: true,
    });
  });

  it.each([
    [{ port: 70_000 }, '--port is a whole number'],
    [{ host: '' }, '--host is empty'],
    [{ bundle: images[0] }, 'not a fewfold bundle'],
    [{ bundle: toy.path('gone'), edit: true }, 'cannot read the bundle'],
    [{ limits: { imags: 3 } }, 'Did you mean "images"?'],
    [{ limits: { images: 0 } }, 'at least 1'],
    [{ limits: { queuedBytes: 1000 } }, '"bodyBytes" (50000000) is above "queuedBytes"'],
  ])('refuses %o', async (options, message) => {
    await expect(serving(options)).rejects.toThrow(message);
  });
});

describe('with edit', () => {
  const conflict = { status: 409, error: expect.stringContaining('no longer the file that was opened') };
  const sizesOf = async (path) => (await evaluate({ bundle: path, test: support })).classes;

  it('saves each change, and loses none of several at once', async () => {
    const path = copyOf(pets);
    const { call, classify } = await serving({ bundle: path, edit: true });
    const before = (await classify(yak)).probabilities.owl;
    await call('POST', '/examples?class=owl', formOf(yak, await photo('yak', 1)));
    expect((await classify(yak)).probabilities.owl).toBeGreaterThan(before);
    const emu = await photo('emu');
    await Promise.all([call('POST', '/classes?class=emu', emu), call('DELETE', '/classes?class=dog')]);
    const reopened = await loadBundle(path);
    expect(reopened.classes).toEqual(['cat', 'owl', 'emu']);
    expect(await classify(yak)).toEqual({ status: 200, ...(await reopened.classify(yak)) });
    expect(readdirSync(dirname(path))).toEqual(['b.fewfold']);
  });

  it('changes nothing for a bad image, a wrong name, or a save that fails', async () => {
    const path = copyOf(pets);
    const { call, classify } = await serving({ bundle: path, edit: true });
    const state = async () => [readFileSync(path), await call('GET', '/classes'), await classify(yak)];
    const before = await state();
    expect(await call('POST', '/classes?class=yak', formOf(yak, 'no image'))).toMatchObject({ status: 400 });
    expect(await call('POST', '/classes?class=cat', yak)).toMatchObject({ status: 400 });
    expect(await call('POST', '/examples?class=yak', yak)).toMatchObject({ status: 400 });

    const full = spyOn(fs, 'writeFileSync').mockImplementation(() => {
      throw Object.assign(new Error('no space left'), { code: 'ENOSPC' });
    });
    syncBuiltinESMExports();
    const failure = { status: 500, error: expect.stringMatching(/^nothing was changed: cannot write/) };
    expect(await call('POST', '/examples?class=cat', yak)).toEqual(failure);
    expect(await call('DELETE', '/classes?class=cat')).toEqual(failure);
    expect(await state()).toEqual(before);

    full.mockRestore();
    syncBuiltinESMExports();
    await call('POST', '/classes?class=yak', yak);
    expect((await loadBundle(path)).classes).toEqual(['cat', 'dog', 'owl', 'yak']);
  });

  it('does not save over a bundle that was made again meanwhile', async () => {
    const path = copyOf(pets);
    const { call } = await serving({ bundle: path, edit: true });
    write(path, 'newer work');
    expect(await call('DELETE', '/classes?class=cat')).toEqual(conflict);
    expect(readFileSync(path, 'utf8')).toBe('newer work');
  });

  it('does not save over a bundle that arrives while a photo is embedded', async () => {
    const path = copyOf(pets);
    const { call } = await serving({ bundle: path, edit: true });
    const { postMessage } = Worker.prototype;
    spyOn(Worker.prototype, 'postMessage').mockImplementation(function (message) {
      write(path, 'newer work');
      postMessage.call(this, message);
    });
    expect(await call('POST', '/classes?class=yak', yak)).toEqual(conflict);
    expect(readFileSync(path, 'utf8')).toBe('newer work');
    expect((await call('GET', '/classes')).classes).toEqual(['cat', 'dog', 'owl']);
  });

  it('refuses one of two servers that edit at once', async () => {
    const path = copyOf(pets);
    const servers = [
      await serving({ bundle: path, edit: true }),
      await serving({ bundle: path, edit: true }),
    ];
    const answers = await Promise.all(servers.map(({ call }, i) => call('POST', `/classes?class=${i}`, yak)));
    const [saved, refused] = answers.sort((a, b) => a.status - b.status);
    expect([(await loadBundle(path)).classes, refused]).toEqual([saved.classes, conflict]);
  });

  it('stores a photo once, takes it back after a restart, and renames a class', async () => {
    const path = copyOf(pets);
    const first = await serving({ bundle: path, edit: true });
    const before = await first.classify(yak);
    await first.call('POST', '/examples?class=owl', formOf(yak, yak));
    const once = readFileSync(path);
    await first.close();

    const { call, classify } = await serving({ bundle: path, edit: true });
    expect(await call('POST', '/examples?class=owl', yak)).toMatchObject({ status: 200 });
    expect(readFileSync(path).equals(once)).toBe(true);
    expect((await call('DELETE', '/examples?class=cat', yak)).error).toContain('not an example of "cat"');
    await call('DELETE', '/examples?class=owl', yak);
    expect(await sizesOf(path)).toEqual({ cat: 6, dog: 3, owl: 4 });

    expect((await call('PATCH', '/classes?class=cat&to=Dog')).error).toContain('a class "dog" already');
    await call('PATCH', '/classes?class=cat&to=Cat');
    expect(await sizesOf(path)).toEqual({ Cat: 6, dog: 3, owl: 4 });
    expect((await classify(yak)).label).toBe(before.label.replace('cat', 'Cat'));
  });

  it('names the damaged photo of a form', async () => {
    const { call } = await serving({ bundle: copyOf(pets), edit: true });
    const { error } = await call('POST', '/classes?class=yak', formOf(yak, 'no image'));
    expect(error).toMatch(/^cannot read image "1.png"/);
  });

  it('fits its threshold anew, as a fresh bundle would, and goes on when few examples are left', async () => {
    const { data: _, ...config } = TOY_CONFIG;
    const options = { ...toy.options, config: write(toy.path('no-data.json'), config), scorer: 'whitened:a' };
    const made = async (sizes) => {
      const support = await writeClasses(scratch(), sizes);
      return (await bundle({ ...options, support, keep: 0.9, out: join(scratch(), 'b') })).out;
    };
    const thresholdOf = async (path) => (await loadBundle(path)).calibration.threshold;
    const path = await made({ a: 6, b: 6, c: 2, d: 6, e: 6 });
    const { call, warnings } = await serving({ bundle: path, edit: true });
    for (const name of 'de') await call('DELETE', `/classes?class=${name}`);
    const fresh = await thresholdOf(await made({ a: 6, b: 6, c: 2 }));
    expect(await thresholdOf(path)).toEqual({ ...fresh, value: expect.closeTo(fresh.value, 4) });

    await call('DELETE', '/classes?class=a');
    expect((await thresholdOf(path)).keep).toBeCloseTo(8 / 9);
    expect(await call('DELETE', '/classes?class=b')).toMatchObject({ classes: ['c'], canReject: false });
    expect(warnings).toEqual(Array(2).fill(expect.stringContaining('too few examples')));
  });

  it('keeps one copy of a bundle of format 1, over no other file, and says so', async () => {
    const released = fixture('plugins.fewfold');
    const path = copyOf(released);
    write(`${path}.v1`, 'another');
    const { call, warnings } = await serving({ bundle: path, edit: true });
    expect(warnings).toContainEqual(expect.stringContaining('A copy will be kept'));
    for (const name of ['cat', 'dog'])
      expect(await call('POST', `/examples?class=${name}`, cat)).toMatchObject({ status: 200 });
    expect(readdirSync(dirname(path))).toEqual(['b.fewfold', 'b.fewfold.v1', 'b.fewfold.v1-2']);
    expect(readFileSync(`${path}.v1-2`).equals(readFileSync(released))).toBe(true);
    expect(readFileSync(`${path}.v1`, 'utf8')).toBe('another');
    expect(warnings).toContainEqual(expect.stringContaining(`kept as ${path}.v1-2`));
  });

  it('has a token of its own, which is no use under another host name', async () => {
    const [one, other] = [await serving({ edit: true }), await serving({ edit: true })];
    expect(one.token).not.toBe(other.token);
    const headers = { host: 'rebound.test', authorization: `Bearer ${one.token}` };
    const [response] = await once(
      request(`${one.url}/classes?class=cat`, { method: 'DELETE', headers }).end(),
      'response',
    );
    expect(await json(response)).toEqual({ error: expect.stringContaining('localhost') });
  });
});

describe('the command', () => {
  it.each(['SIGTERM', 'SIGINT'])('finishes a request after %s, and exits with 0', async (signal) => {
    const { child, printed } = await started([BIN, 'serve', '--bundle', pets, '--port', '0', '--edit']);
    const [, url] = /3 classes, at (http:\/\/127\.0\.0\.1:\d+)\nTo edit it, open \1\/#token=[\w-]{32}\n/.exec(
      printed,
    );
    const upload = request(`${url}/classify`, { method: 'POST', headers: { expect: '100-continue' } });
    await once(upload, 'continue');
    const exited = once(child, 'exit');
    child.kill(signal);
    await vi.waitFor(() => expect(fetch(`${url}/health`)).rejects.toThrow(), { timeout: 4000 });
    const [response] = await once(upload.end(dog), 'response');
    expect(await json(response)).toMatchObject({ label: 'dog' });
    expect(await exited).toEqual([0, null]);
  });

  it('says that a port is in use', async () => {
    const { port } = new URL((await serving({})).url);
    expect(toy.run('serve', '--bundle', pets, '--port', port)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(`^error: cannot listen on port ${port} of 127.0.0.1: it is in use`),
    });
  });

  it('takes a plug-in, and prints JSON', async () => {
    const knn = join(ROOT, 'examples/knn/knn.mjs');
    const options = toy.amended({ plugins: [knn], scorers: { knn: { type: 'knn', encoder: 'a' } } });
    const { out } = await bundle({ ...options, scorer: 'knn', support, out: toy.path('knn.fewfold') });
    const { printed } = await started([
      BIN,
      'serve',
      '--bundle',
      out,
      '--port',
      '0',
      '--plugin',
      knn,
      '--json',
    ]);
    const { url, ...rest } = JSON.parse(printed);
    expect(rest).toEqual({
      version: 1,
      classes: ['cat', 'dog', 'owl'],
      warnings: [expect.stringContaining('--keep 0.9')],
    });
    expect(await (await fetch(`${url}/classify`, { method: 'POST', body: cat })).json()).toMatchObject({
      label: 'cat',
    });
  });
});

describe('createHandler', () => {
  it('refuses at once what it cannot mount', async () => {
    const pending = loadBundle(pets);
    const classifier = await pending;
    expect(() => createHandler(pending)).toThrow('await loadBundle');
    expect(() => createHandler(classifier, { prefix: 'pets' })).toThrow('such as "/pets"');
    expect(() => createHandler(classifier, { authorise: () => false })).toThrow('Did you mean "authorize"?');
  });

  it('asks for the key in the example', async () => {
    const { printed } = await started([join(ROOT, 'examples/server/server.mjs'), pets, '0'], {
      API_KEY: 'k',
    });
    const url = `http://127.0.0.1:${JSON.parse(printed).port}/model/classify`;
    const post = (key) => fetch(url, { method: 'POST', headers: { 'x-api-key': key }, body: owl });
    expect((await post('other')).status).toBe(403);
    expect(await (await post('k')).json()).toMatchObject({ label: 'owl' });
  });
});
