import { InputError } from '@fewfold/core';
import { HTTPException } from 'hono/http-exception';
import { readBody } from './body.js';
import type { Limits } from './contracts.js';
import { partsOf } from './multipart.js';
import type { Place } from './queue.js';

export interface Uploads {
  readonly images: readonly Uint8Array[];
  /** Their names, where they came in a form. */
  readonly files?: readonly string[];
}

/** The files of a form. Any other body is one image, whatever type it claims: curl calls them all URL-encoded. */
export async function readUploads(request: Request, limits: Limits, place: Place): Promise<Uploads> {
  const body = await readBody(request, limits.bodyBytes, place);
  if (body.length === 0)
    throw new InputError('the body is empty. Send an image, as in: curl --data-binary @photo.jpg');
  const type = request.headers.get('content-type') ?? '';
  if (!/^multipart\/form-data\s*(;|$)/i.test(type)) {
    place.take(1, 0);
    return { images: [body] };
  }
  const [images, files]: [Uint8Array[], string[]] = [[], []];
  for (const { field, file, content } of await partsOf(body, type, limits.images + 1)) {
    if (images.length === limits.images)
      throw new HTTPException(413, {
        message: `the form has more than the limit of ${limits.images} images.`,
      });
    if (file === undefined) {
      throw new InputError(
        `the field "${field}" is not a file. Give each image a file name, as in: curl -F image=@photo.jpg. ` +
          'Options go in the URL.',
      );
    }
    images.push(content);
    files.push(file);
  }
  if (images.length === 0) throw new InputError('the form holds no image.');
  place.take(images.length, 0);
  return { images, files };
}
