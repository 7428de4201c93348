// Not `formData()`, which on Node 20 refuses sound forms, such as .NET's, and cannot stop at a number of parts.
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { Busboy } from '@fastify/busboy';
import { InputError, messageOf } from '@fewfold/core';

export interface Part {
  readonly field: string;
  /** Undefined for a field of text. */
  readonly file?: string;
  readonly content: Uint8Array;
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
