// PBM, PGM and PPM, as text (P1 to P3) and as bytes (P4 to P6). sharp's build has no loader for them.

import { damaged } from '@fewfold/datasets';
import type { Levels } from './levels.js';
import { checkDimensions, unpackBits } from './samples.js';

/** A number of the header, after any white space and comments. */
const FIELD = String.raw`(?:\s|#[^\r\n]*[\r\n])+(\d+)`;
const HEADER = new RegExp(String.raw`^P(?:[14]${FIELD}${FIELD}|[2356]${FIELD}${FIELD}${FIELD})\s`);
const MOST_HEADER_BYTES = 2 ** 16;

export function decodeNetpbm(bytes: Buffer): Levels {
  const match = HEADER.exec(bytes.toString('latin1', 0, MOST_HEADER_BYTES));
  const [width, height, white = 1] = match?.slice(1).filter(Boolean).map(Number) ?? [];
  if (!match || !(width > 0 && height > 0 && white > 0 && white < 2 ** 16))
    throw damaged('netpbm', 'its header gives no size');
  checkDimensions(width, height);
  const kind = Number(match[0][1]);
  const channels = kind % 3 === 0 ? 3 : 1;
  const body = bytes.subarray(match[0].length);
  const count = width * height * channels;
  const rowBytes = Math.ceil(width / 8);
  const isText = kind <= 3;
  const isDeep = white > 255;
  const valueBytes = isDeep && !isText ? 2 : 1;
  const least = kind === 4 ? rowBytes * height : valueBytes * count;
  if (body.length < least) throw damaged('netpbm', 'it is cut short');

  const data = new Uint16Array(count);
  if (isText) readDigits(body, data, kind === 1 ? /\d/g : /\d+/g);
  else if (kind === 4)
    for (let i = 0; i < count; i++)
      data[i] = unpackBits(body, Math.floor(i / width) * rowBytes, i % width, 1);
  else if (isDeep) for (let i = 0; i < count; i++) data[i] = body.readUInt16BE(2 * i);
  else data.set(body.subarray(0, count));
  // In a bitmap, 1 is ink.
  const levels = kind % 3 === 1 ? data.map((bit) => bit ^ 1) : data;
  return { width, height, channels, white, isDeep, data: levels };
}

function readDigits(body: Buffer, data: Uint16Array, number: RegExp): void {
  const text = body.toString('latin1').replace(/#.*/g, '');
  for (let i = 0; i < data.length; i++) {
    const found = number.exec(text);
    if (!found) throw damaged('netpbm', 'it is cut short');
    data[i] = Number(found[0]);
  }
}
