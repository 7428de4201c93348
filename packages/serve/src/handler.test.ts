import { InputError } from '@fewfold/core';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { fakeServer, formOf, LIMITS, read } from './testing.js';

const typed = (type) => ({ headers: { 'content-type': type } });
const sized = (bytes) => ({ headers: { 'content-length': `${bytes}` } });
const streamOf = (...chunks) => ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk)));
const stalled = () => new ReadableStream();
const untilQueued = (server, images) =>
  vi.waitFor(async () => expect((await server.queued()).images).toBe(images), { interval: 1 });

describe('a body', () => {
  const { post, faults } = fakeServer();

  it.each([
    ['with a length', 'cat', sized(3)],
    ["with curl's type", 'cat', typed('application/x-www-form-urlencoded')],
    ['in chunks', streamOf('c', '', 'at'), {}],
    ['of the very limit', 'cat'.padEnd(LIMITS.bodyBytes), sized(LIMITS.bodyBytes)],
  ])('%s is one image', async (_, body, init) => {
    expect(await read(post(body, '', init))).toEqual({
      status: 200,
      label: 'cat',
      probabilities: { cat: 1 },
    });
  });

  it('that is a form gets an answer or an error for each file, and the cause of a fault is only logged', async () => {
    expect(await read(post(formOf('cat', 'bad', 'dead', '<b>é')))).toEqual({
      status: 200,
      results: [
        { file: 'cat.png', label: 'cat', probabilities: { cat: 1 } },
        { file: 'bad.png', error: 'cannot read the image.' },
        { file: 'dead.png', error: 'the server failed. Its log has the reason.' },
        { file: '<b>é.png', label: '<b>é', probabilities: { '<b>é': 1 } },
      ],
    });
    expect(faults).toEqual(['a worker stopped in /home/secret']);
  });

  const withText = formOf(1, 2, 3, 4); // as many images as are allowed
  withText.append('reject', '0.6');
  it.each([
    [400, 'cannot read', 'bad'],
    [500, 'the server failed', 'dead'],
    [400, 'is empty', undefined],
    [400, 'holds no image', '--x--\r\n', typed('multipart/form-data; boundary=x')],
    [400, '"reject" is not a file', withText],
    [400, 'Boundary not found', 'cat', typed('multipart/form-data')],
    [400, 'well-formed', '--x\r\ncat', typed('multipart/form-data; boundary=x')],
    [400, 'to its end', new ReadableStream({ pull: (stream) => stream.error(new Error('reset')) })],
    [413, 'limit of 100 pixels', '101 pixels'],
    [413, 'limit of 4 images', formOf(1, 2, 3, 4, 5)],
    [413, 'limit of 200000 bytes', stalled(), sized(LIMITS.bodyBytes + 1)],
    [
      413,
      'limit of 200000 bytes',
      new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(9999)) }),
    ],
    [413, 'limit of 200000 bytes', Buffer.alloc(LIMITS.bodyBytes + 1), sized(5)],
  ])('gets %i, "%s", and leaves the queue empty', async (status, message, body, init?) => {
    const server = fakeServer();
    expect(await read(server.post(body, '', init))).toEqual({
      status,
      error: expect.stringContaining(message),
    });
    expect(await server.queued()).toEqual({ images: 0, bytes: 0, pixels: 0 });
  });
});

describe('the query', () => {
  it.each([
    ['', {}],
    ['?reject', { reject: true }],
    ['?reject=True', { reject: true }],
    ['?reject=False', { reject: false }],
    ['?reject=1', { reject: 1 }],
    ['?reject=false', { reject: false }],
    ['?reject=0.6', { reject: 0.6 }],
    ['?reject=0', { reject: 0 }],
    ['?keep=0.9', { keep: 0.9 }],
  ])('"%s" reaches the classifier', async (query, rejection) => {
    const { post, calls } = fakeServer();
    await post('cat', query);
    expect(calls).toEqual([{ names: ['cat'], rejection }]);
  });

  it.each([
    ['?rejct', 'Did you mean "reject"?'],
    ['?keep', 'must be a number'],
    ['?reject=maybe', 'must be a number'],
    ['?reject=7', 'is a probability'],
    ['?keep=0.5&keep=0.9', 'twice'],
  ])('"%s" is refused', async (query, message) => {
    const found = await read(fakeServer().post(formOf('cat'), query));
    expect(found).toEqual({ status: 400, error: expect.stringContaining(message) });
  });
});

describe('requests that wait', () => {
  /** Sends them while the first is held up, and returns the answers and the classifier's calls. */
  async function behindOne(requests, settings?) {
    const server = fakeServer(settings);
    const release = server.hold();
    const answers = [];
    for (const request of [['first'], ...requests]) {
      answers.push(read(server.post(...request)));
      await untilQueued(server, answers.length);
    }
    release();
    const found = (await Promise.all(answers)).slice(1).map(({ label, status }) => label ?? status);
    return [found, server.calls.slice(1).map(({ names }) => names.join())];
  }

  it('are merged where they ask for the same rejection', async () => {
    expect(await behindOne([['a'], ['b', '?reject'], ['bad'], ['c', '?reject'], ['d']])).toEqual([
      ['a', 'b', 400, 'c', 'd'],
      ['a,bad,d', 'b,c'],
    ]);
  });

  it('are never merged for a transductive classifier', async () => {
    expect((await behindOne([['a'], ['b'], ['c']], { transductive: true }))[1]).toEqual(['a', 'b', 'c']);
  });

  it('do not share the failure of a merged call', async () => {
    expect((await behindOne([['a'], ['fatal'], ['b']]))[0]).toEqual(['a', 500, 'b']);
  });

  it('are dropped when their sender has gone', async () => {
    expect((await behindOne([['a', '', { signal: AbortSignal.abort() }], ['b']]))[1]).toEqual(['b']);
  });

  it('each get their own answers, in any mix', () => {
    const request = fc.tuple(fc.integer({ min: 1, max: 4 }), fc.constantFrom('', '?reject', '?keep=0.5'));
    return fc.assert(
      fc.asyncProperty(fc.array(request), fc.integer({ min: 1, max: 4 }), async (requests, lanes) => {
        const server = fakeServer({ lanes, limits: { ...LIMITS, queuedImages: 99 } });
        const release = server.hold();
        const sent = requests.map(([size], i) => Array.from({ length: size }, (_, j) => `${i}-${j}`));
        const answers = sent.map((names, i) => read(server.post(formOf(...names), requests[i][1])));
        await untilQueued(server, sent.flat().length);
        release();
        const found = (await Promise.all(answers)).map(({ results }) => results.map(({ label }) => label));
        expect(found).toEqual(sent);
      }),
    );
  });
});

describe('the queue', () => {
  it.each([
    ['images', [formOf(1, 2, 3, 4), formOf(5, 6, 7)], 7, formOf(8, 9)],
    ['pixels', [formOf('60 pixels', '60 pixels'), '30 pixels'], 3, '11 pixels'],
    ['bytes', ['cat'.padEnd(150_000)], 1, 'cat'.padEnd(150_001)],
  ])('refuses more %s than it holds at once, and takes them later', async (_, bodies, images, extra) => {
    const server = fakeServer();
    const release = server.hold();
    const admitted = bodies.map((body) => server.post(body));
    await untilQueued(server, images);
    const refused = await server.post(extra);
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '1']);
    release();
    for (const response of admitted) expect((await response).status).toBe(200);
    expect((await server.post(extra)).status).toBe(200);
  });

  it('when full, does not wait for the body', async () => {
    const server = fakeServer({ limits: { ...LIMITS, queuedImages: 1 } });
    server.hold();
    void server.post('cat');
    await untilQueued(server, 1);
    expect((await server.post(stalled())).status).toBe(503);
  });

  it('is not filled by uploads that stall', async () => {
    const { post } = fakeServer();
    for (let i = 0; i < 20; i++) void post(stalled(), '', sized(LIMITS.bodyBytes));
    expect((await post('cat'.padEnd(LIMITS.bodyBytes))).status).toBe(200);
  });
});

describe('a mounted handler', () => {
  it.each(['/pets', '/pets/'])('answers under the prefix %s only', async (prefix) => {
    const { send } = fakeServer({ prefix });
    const paths = ['/pets', '/pets/', '/pets/page/main.js', '/pets/health', '/pets/classify', '/health'];
    const responses = await Promise.all(paths.map((path) => send(path)));
    expect(responses.map(({ status }) => status)).toEqual([200, 200, 200, 200, 405, 404]);
    expect(responses[4].headers.get('allow')).toBe('POST');
  });

  it.each([
    [200, async () => true],
    [403, () => false],
    [403, () => undefined],
    [403, () => 'yes'],
    [401, () => new Response(null, { status: 401 })],
    [500, () => Promise.reject(new Error('the database is down'))],
  ])('answers %i on every path where authorize is %s', async (status, authorize) => {
    const { send, post, calls } = fakeServer({ authorize });
    const responses = await Promise.all([post('cat'), send('/'), send('/health')]);
    expect(responses.map((each) => each.status)).toEqual([status, status, status]);
    expect(calls).toHaveLength(status === 200 ? 1 : 0);
  });
});

describe('an edit', () => {
  const authorization = 'Bearer secret';
  function editable(loopback = true) {
    const change = vi.fn(async () => {});
    const editor = {
      addClass: change,
      addExamples: change,
      removeExamples: change,
      renameClass: change,
      removeClass: change,
    };
    return { change, ...fakeServer({ editing: { editor, token: 'secret', loopback } }) };
  }
  const ROUTES = [
    ['POST', '/classes'],
    ['DELETE', '/classes'],
    ['PATCH', '/classes'],
    ['POST', '/examples'],
    ['DELETE', '/examples'],
  ];

  it.each([
    [200, 'the token', 'http://localhost:81', { authorization }],
    [200, 'its own page', 'http://[::1]:81', { authorization, origin: 'http://[::1]:81' }],
    [
      200,
      'any host name off loopback',
      'http://pets.test',
      { authorization, origin: 'https://pets.test' },
      false,
    ],
    [401, 'no token', 'http://localhost', {}],
    [401, 'a part of the token', 'http://localhost', { authorization: 'Bearer secre' }],
    [403, 'a page on another port', 'http://localhost:81', { authorization, origin: 'http://localhost:82' }],
    [403, 'a sandboxed page', 'http://localhost', { authorization, origin: 'null' }],
    [403, 'a rebound name', 'http://127.0.0.1.test', { authorization, origin: 'http://127.0.0.1.test' }],
  ])('gets %i with %s', async (status, _, site, headers, loopback = true) => {
    const { send, change } = editable(loopback);
    for (const [method, path] of ROUTES) {
      const url = `${site}${path}?class=a${method === 'PATCH' ? '&to=b' : ''}`;
      expect((await send(url, { method, headers, body: 'cat' })).status).toBe(status);
    }
    expect(change).toHaveBeenCalledTimes(status === 200 ? ROUTES.length : 0);
    expect(await read(send(`${site}/classes`, { headers }))).toMatchObject({ authorized: status === 200 });
  });

  it.each(ROUTES)('by %s %s is refused where editing is off', async (method, path) => {
    const found = await read(fakeServer().send(`${path}?class=a`, { method, headers: { authorization } }));
    expect(found).toEqual({ status: 403, error: expect.stringContaining('--edit') });
  });

  it('takes any name that can be shown, and says why it failed', async () => {
    const { send, change } = editable();
    const add = (name) =>
      read(
        send(`/classes?class=${encodeURIComponent(name)}`, {
          method: 'POST',
          headers: { authorization },
          body: 'x',
        }),
      );
    for (const name of ['', ' ', 'a\nb', 'a'.repeat(201)]) expect((await add(name)).status).toBe(400);
    const names = ['..', 'a/b c+d&e', '__proto__', '猫'];
    for (const name of names) await add(name);
    expect(change.mock.calls.map(([name]) => name)).toEqual(names);
    change
      .mockRejectedValueOnce(new InputError('it exists.'))
      .mockRejectedValueOnce(new Error('the disk is full.'));
    expect([await add('a'), await add('a')]).toEqual([
      { status: 400, error: 'it exists.' },
      { status: 500, error: 'the disk is full.' },
    ]);
  });

  it('is in the OpenAPI document only where it is on', async () => {
    const operations = async ({ send }) =>
      Object.entries((await read(send('/openapi.json'))).paths).flatMap(([path, item]) =>
        Object.keys(item).map((method) => `${method.toUpperCase()},${path}`),
      );
    const [on, off] = [await operations(editable()), await operations(fakeServer())];
    expect(on.filter((each) => !off.includes(each))).toEqual(ROUTES.map(String));
  });
});

it('answers are as the OpenAPI document says', async () => {
  const { send, post } = fakeServer();
  const ajv = new Ajv2020({ strict: false }).addSchema(await (await send('/openapi.json')).json(), 'api');
  for (const [operation, pending] of [
    ['classify/post', post('cat')],
    ['classify/post', post('bad')],
    ['classify/post', post(formOf('cat', 'bad'))],
    ['classes/get', send('/classes')],
    ['health/get', send('/health')],
  ]) {
    const response = await pending;
    const schema = `api#/paths/~1${operation}/responses/${response.status}/content/application~1json/schema`;
    expect(ajv.validate(schema, await response.json()), ajv.errorsText()).toBe(true);
    expect(ajv.validate(schema, { other: 1 })).toBe(false);
  }
});
