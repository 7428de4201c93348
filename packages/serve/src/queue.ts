import { InputError } from '@fewfold/core';
import { refusal } from './app.js';
import type { HandlerSettings, Uploads } from './contracts.js';
import { imagesIn } from './multipart.js';

/** Up to this size a body is read whole, which spares the cost of a web stream. */
const SMALL_BYTES = 2 ** 16;

const LIMIT_OF = { images: 'queuedImages', bytes: 'queuedBytes', pixels: 'queuedPixels' } as const;
type Kind = keyof typeof LIMIT_OF;

/** Counts what unanswered requests hold, so that a busy server refuses at once and does not grow. */
export class Queue {
  readonly load = { images: 0, bytes: 0, pixels: 0 };

  constructor(private readonly settings: HandlerSettings) {}

  /** Reads a request's images, which count until `work` ends. */
  async withUploads<T>(request: Request, work: (uploads: Uploads) => Promise<T>): Promise<T> {
    const { limits, pixelsOf } = this.settings;
    const held = new Map<Kind, number>();
    const take = (kind: Kind, amount: number): void => {
      this.#checkRoom(kind, amount);
      this.load[kind] += amount;
      held.set(kind, (held.get(kind) ?? 0) + amount);
    };
    try {
      const body = await this.#read(request, (bytes) => take('bytes', bytes));
      const type = request.headers.get('content-type') ?? '';
      const uploads = await imagesIn(body, type, limits.images);
      // A thread frees each image before it decodes the next, so only the largest counts.
      const pixels = Math.max(...(await Promise.all(uploads.images.map(pixelsOf))));
      if (pixels > limits.queuedPixels)
        throw refusal(413, `an image has more than the limit of ${limits.queuedPixels} pixels.`);
      take('images', uploads.images.length);
      take('pixels', pixels);
      return await work(uploads);
    } finally {
      for (const [kind, amount] of held) this.load[kind] -= amount;
    }
  }

  #checkRoom(kind: Kind, amount: number): void {
    if (this.load[kind] + amount > this.settings.limits[LIMIT_OF[kind]])
      throw refusal(503, 'the queue is full. Try again in a moment.');
  }

  /** A large body is counted as it comes, so a sender who promises much and stalls keeps nobody else out. */
  async #read(request: Request, take: (bytes: number) => void): Promise<Buffer> {
    const most = this.settings.limits.bodyBytes;
    const checkSize = (bytes: number): void => {
      if (bytes > most) throw refusal(413, `the body is larger than the limit of ${most} bytes.`);
    };
    const { headers } = request;
    const declared = headers.has('transfer-encoding') ? 0 : Number(headers.get('content-length')) || 0;
    checkSize(declared);
    this.#checkRoom('images', 1);
    this.#checkRoom('bytes', declared);

    if (declared > 0 && declared <= SMALL_BYTES) {
      take(declared);
      const body = Buffer.from(await request.arrayBuffer().catch(cutShort));
      checkSize(body.length); // a host that inflates bodies may leave the header as it was
      return body;
    }
    const chunks: Uint8Array[] = [];
    // Leaving a `for await` would cancel the stream, and some hosts then drop the connection before the refusal is sent.
    const reader = request.body?.getReader();
    for (let size = 0; ; ) {
      const chunk = (await reader?.read().catch(cutShort))?.value;
      if (!chunk) return Buffer.concat(chunks, size);
      size += chunk.length;
      checkSize(size);
      take(chunk.length);
      chunks.push(chunk);
    }
  }
}

function cutShort(cause: unknown): never {
  throw new InputError('the body could not be read to its end.', { cause });
}
