import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { listen } from './listen.js';
import { fakeServer, LIMITS } from './testing.js';

const { Response: OwnResponse } = globalThis;

async function listening() {
  const server = fakeServer();
  const listener = await listen({ host: '127.0.0.1', port: 0 }, () => server.handler);
  onTestFinished(listener.close);
  const open = async (sent) => {
    const socket = connect(Number(new URL(listener.url).port), '127.0.0.1');
    await once(socket, 'connect');
    socket.write(sent);
    return socket;
  };
  return { ...server, ...listener, open };
}
const head = (bytes) => `POST /classify HTTP/1.1\r\nhost: localhost\r\ncontent-length: ${bytes}\r\n\r\n`;

it('closing answers a request that is running and one that is arriving, and waits for no idle connection', async () => {
  const { open, close, hold, queued } = await listening();
  const release = hold();
  const [idle, running, arriving] = [await open(''), await open(`${head(3)}cat`), await open(`${head(3)}d`)];
  await vi.waitFor(async () => expect(await queued()).toEqual({ images: 1, bytes: 6, pixels: 0 }));
  const closed = close();
  arriving.write('og');
  release();
  expect(await Promise.all([idle, running, arriving].map((socket) => text(socket)))).toEqual([
    '',
    expect.stringMatching(/200 OK.*Connection: close.*"cat"/s),
    expect.stringMatching(/200 OK.*Connection: close.*"dog"/s),
  ]);
  await closed;
});

it('closing gives up on an upload that has stalled, and not on slow work', async () => {
  const { open, close, hold, queued } = await listening();
  const release = hold();
  const [running, stalled] = [await open(`${head(3)}cat`), await open(head(3))];
  await vi.waitFor(async () => expect(await queued()).toEqual({ images: 1, bytes: 6, pixels: 0 }));
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const closed = close();
  vi.advanceTimersByTime(5_000);
  expect(await text(stalled)).toBe('');
  release();
  expect(await text(running)).toContain('"cat"');
  await closed;
});

it.each([1000, 100_000])(
  'a client that leaves within a body of %i bytes frees its place, and is no fault',
  async (bytes) => {
    const { open, queued, faults } = await listening();
    const socket = await open(`${head(bytes)}cat`);
    await vi.waitFor(async () => expect((await queued()).bytes).toBeGreaterThan(0));
    socket.destroy();
    await vi.waitFor(async () => expect((await queued()).bytes).toBe(0));
    expect(faults).toEqual([]);
  },
);

it('a chunked body that is too large is refused before it ends', async () => {
  const { open } = await listening();
  const size = LIMITS.bodyBytes + 1;
  const socket = await open(
    `POST /classify HTTP/1.1\r\nhost: a\r\ntransfer-encoding: chunked\r\n\r\n${size.toString(16)}\r\n${'x'.repeat(size)}\r\n`,
  );
  expect(await text(socket)).toMatch(/^HTTP\/1.1 413.*limit of/s);
});

it("leaves the process's own Response in place", async () => {
  await listening();
  expect(globalThis.Response).toBe(OwnResponse);
});
