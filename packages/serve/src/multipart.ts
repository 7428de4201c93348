// RFC 7578. Node 20's `formData()` refuses sound forms: .NET's unquoted names, Go's escaped quotes, and a file that
// holds the boundary's letters. Nor can it be stopped at a limit on the number of parts.
import { MIMEType } from 'node:util';
import { InputError } from '@fewfold/core';

const MOST_HEADER_BYTES = 2 ** 14;

export interface Part {
  readonly field: string;
  /** Null for a field of text. */
  readonly file: string | null;
  /** A view of the body. */
  readonly content: Uint8Array;
}

export function* partsOf(body: Buffer, contentType: string): Generator<Part> {
  const boundary = parameterOf(contentType, 'boundary');
  if (!boundary || boundary.length > 70)
    throw malformed('its content type must give a boundary of 1 to 70 characters');
  const delimiter = Buffer.from(`\r\n--${boundary}`);
  const isNext = (text: string, at: number) => body.toString('latin1', at, at + text.length) === text;
  const endOfPart = (from: number): number => {
    const end = body.indexOf(delimiter, from);
    if (end < 0) throw malformed('it ends before its last boundary');
    return end;
  };
  // The first boundary needs no line break before it.
  let at = (isNext(`--${boundary}`, 0) ? -2 : endOfPart(0)) + delimiter.length;
  while (!isNext('--', at)) {
    const part = body.subarray(at, endOfPart(at));
    const gap = part.subarray(0, MOST_HEADER_BYTES).indexOf('\r\n\r\n');
    const disposition = /\r\ncontent-disposition:(.*)/i.exec(
      part.toString('latin1', 0, Math.max(gap, 0)),
    )?.[1];
    if (!disposition) throw malformed('a part has no Content-Disposition');
    const [field, file] = ['name', 'filename'].map((key) => parameterOf(disposition, key));
    yield { field: field ?? '', file, content: part.subarray(gap + 4) };
    at += part.length + delimiter.length;
  }
}

/** Both headers write their parameters as a media type does. Browsers send names as UTF-8, with three escapes. */
function parameterOf(header: string, key: string): string | null {
  const value = new MIMEType(`any/type;${header}`).params.get(key);
  return (
    value &&
    Buffer.from(value, 'latin1')
      .toString()
      .replace(/%(22|0D|0A)/g, (code) => decodeURIComponent(code))
  );
}

function malformed(reason: string): InputError {
  return new InputError(`the body is not a well-formed multipart form: ${reason}.`);
}
