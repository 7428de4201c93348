import { InputError } from '@fewfold/core';
import { HTTPException } from 'hono/http-exception';
import { readBody } from './body.js';
import type { HandlerSettings, Limits, Uploads } from './contracts.js';
import { partsOf } from './multipart.js';
import type { Place } from './queue.js';

/** A request's images, once the queue has room for them. */
export async function readUploads(
  request: Request,
  { limits, pixelsOf }: HandlerSettings,
  place: Place,
): Promise<Uploads> {
  const uploads = await imagesIn(await readBody(request, limits.bodyBytes, place), request, limits);
  // A thread frees each image before it decodes the next, so only the largest counts.
  const pixels = Math.max(...(await Promise.all(uploads.images.map(pixelsOf))));
  if (pixels > limits.queuedPixels)
    throw new HTTPException(413, {
      message: `an image has more than the limit of ${limits.queuedPixels} pixels.`,
    });
  place.take({ images: uploads.images.length, pixels });
  return uploads;
}

/** The files of a form. Any other body is one image, whatever type it claims: curl calls them all URL-encoded. */
async function imagesIn(body: Uint8Array, request: Request, limits: Limits): Promise<Uploads> {
  if (body.length === 0)
    throw new InputError('the body is empty. Send an image, as in: curl --data-binary @photo.jpg');
  const type = request.headers.get('content-type') ?? '';
  if (!/^multipart\/form-data\s*(;|$)/i.test(type)) return { images: [body] };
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
  return { images, files };
}
