import { InputError } from '@fewfold/core';
import { HTTPException } from 'hono/http-exception';
import type { Place } from './queue.js';

/** Up to this size a body is read whole, which spares the cost of a web stream. */
const SMALL_BYTES = 2 ** 16;

/** A large body is counted as it comes, so a sender who promises much and stalls keeps nobody else out. */
export async function readBody(request: Request, most: number, place: Place): Promise<Buffer> {
  const checkSize = (bytes: number): void => {
    if (bytes > most)
      throw new HTTPException(413, { message: `the body is larger than the limit of ${most} bytes.` });
  };
  const { headers } = request;
  const declared = headers.has('transfer-encoding') ? 0 : Number(headers.get('content-length')) || 0;
  checkSize(declared);
  place.check({ images: 1, bytes: declared });

  if (declared > 0 && declared <= SMALL_BYTES) {
    place.take({ bytes: declared });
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
    place.take({ bytes: chunk.length });
    chunks.push(chunk);
  }
}

function cutShort(cause: unknown): never {
  throw new InputError('the body could not be read to its end.', { cause });
}
