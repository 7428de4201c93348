// Not `formData()`, which on Node 20 refuses sound forms, such as .NET's, and cannot stop at a number of parts.
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { Busboy } from '@fastify/busboy';
import { InputError, messageOf } from '@fewfold/core';
import { refusal } from './app.js';
import type { Uploads } from './contracts.js';

interface Part {
  readonly field: string;
  /** Undefined for a field of text. */
  readonly file?: string;
  readonly content: Uint8Array;
}

/** The files of a form. Any other body is one image, whatever type it claims: curl calls them all URL-encoded. */
export async function imagesIn(body: Uint8Array, contentType: string, most: number): Promise<Uploads> {
  if (body.length === 0)
    throw new InputError('the body is empty. Send an image, as in: curl --data-binary @photo.jpg');
  if (!/^multipart\/form-data\s*(;|$)/i.test(contentType)) return { images: [body] };
  const parts = await partsOf(body, contentType, most + 1);
  if (parts.length === 0) throw new InputError('the form holds no image.');
  const files = parts.map(({ field, file }) => {
    if (file !== undefined) return file;
    throw new InputError(
      `the field "${field}" is not a file. Give each image a file name, as in: curl -F image=@photo.jpg. ` +
        'Options go in the URL.',
    );
  });
  if (parts.length > most) throw refusal(413, `the form has more than the limit of ${most} images.`);
  return { images: parts.map(({ content }) => content), files };
}

/** The first `most` parts of a form. */
export async function partsOf(body: Uint8Array, contentType: string, most: number): Promise<Part[]> {
  const parts: Promise<Part>[] = [];
  try {
    const form = new Busboy({
      headers: { 'content-type': contentType },
      limits: { parts: most },
      preservePath: true,
      isPartAFile: () => true,
    });
    form.on('file', (field, stream, name?: string) => {
      // Browsers escape these three in a name.
      const file = name?.replace(/%(22|0D|0A)/g, (code) => decodeURIComponent(code));
      const part = buffer(stream).then((content) => ({ field, file, content }));
      part.catch(() => {}); // the form fails too
      parts.push(part);
    });
    await finished(form.end(body));
    return await Promise.all(parts);
  } catch (cause) {
    throw new InputError(`the body is not a well-formed multipart form: ${messageOf(cause)}.`, { cause });
  }
}
