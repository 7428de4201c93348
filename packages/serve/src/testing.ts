import { InputError } from '@fewfold/core';
import { createHandler } from './handler.js';

export const LIMITS = {
  bodyBytes: 200_000,
  images: 4,
  queuedBytes: 300_000,
  queuedImages: 8,
  queuedPixels: 100,
};

/** An image is its own label. "bad" is the sender's fault, "dead" the server's, and "fatal" fails its whole call. */
export function fakeServer({ transductive = false, ...settings } = {}) {
  const [calls, faults] = [[], []];
  let gate: Promise<void>;
  const classifier = {
    classes: ['cat', 'dog'],
    transductive,
    async classifyEach(images, rejection) {
      if (rejection.reject > 1) throw new InputError('the threshold is a probability.');
      const names = images.map((image) => Buffer.from(image).toString().trim());
      calls.push({ names, rejection });
      await gate;
      if (names.includes('fatal')) throw new Error('the scorer threw');
      return names.map((label) => {
        if (label === 'bad') return { error: new InputError('cannot read the image.') };
        if (label === 'dead') return { error: new Error('a worker stopped in /home/secret') };
        return { label, probabilities: { [label]: 1 } };
      });
    },
  };
  const pixelsOf = async (image) => Number(/^(\d+) pixels/.exec(Buffer.from(image).toString())?.[1] ?? 0);
  const onFault = (error) => faults.push(error.message);
  const handler = createHandler(classifier, {
    limits: LIMITS,
    pixelsOf,
    lanes: 1,
    version: '1',
    onFault,
    ...settings,
  });
  const send = (path, init?) =>
    handler(new Request(new URL(path, 'http://localhost'), { duplex: 'half', ...init }));
  return {
    handler,
    calls,
    faults,
    send,
    post: (body, query = '', init = {}) => send(`/classify${query}`, { method: 'POST', body, ...init }),
    queued: async () => (await (await send('/health')).json()).queued,
    /** No call ends until the function that this returns is called. */
    hold() {
      let release: () => void;
      gate = new Promise((resolve) => {
        release = resolve;
      });
      return release;
    },
  };
}

export function formOf(...images) {
  const form = new FormData();
  for (const image of images) form.append('image', new Blob([image]), `${image}.png`);
  return form;
}

export async function read(pending) {
  const response = await pending;
  return { status: response.status, ...(await response.json()) };
}
