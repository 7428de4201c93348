import { MIMEType } from 'node:util';
import { InputError } from '@fewfold/core';
import { HTTPException } from 'hono/http-exception';
import { readBody } from './body.js';
import type { Limits } from './contracts.js';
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
  const files = await filesOf(body, type, limits.images);
  place.take(files.length, 0);
  return {
    images: await Promise.all(files.map(async (file) => new Uint8Array(await file.arrayBuffer()))),
    files: files.map(({ name }) => name),
  };
}

async function filesOf(body: Buffer<ArrayBuffer>, type: string, most: number): Promise<File[]> {
  const boundary = new MIMEType(type).params.get('boundary');
  if (!boundary) throw new InputError('the content type "multipart/form-data" names no boundary.');
  // The parser cannot be stopped, and a million empty parts would hold the event loop for many seconds.
  if (occursMoreThan(most + 1, `--${boundary}`, body))
    throw new HTTPException(413, { message: `the form has more than the limit of ${most} images.` });
  const form = await new Response(body, { headers: { 'content-type': type } }).formData().catch((cause) => {
    throw new InputError('the body is not a well-formed multipart form.', { cause });
  });
  const files = [...form].map(([field, value]) => {
    if (typeof value !== 'string') return value;
    throw new InputError(
      `the field "${field}" is not a file. Give each image a file name, as in: curl -F image=@photo.jpg. ` +
        'Options go in the URL.',
    );
  });
  if (files.length === 0) throw new InputError('the form holds no image.');
  return files;
}

function occursMoreThan(times: number, text: string, bytes: Buffer): boolean {
  let at = -1;
  for (let found = 0; found <= times; found++) {
    at = bytes.indexOf(text, at + 1);
    if (at < 0) return false;
  }
  return true;
}
