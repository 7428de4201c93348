import { InputError } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { partsOf } from './multipart.js';

const TYPE = 'multipart/form-data; boundary="x"';
const formOf = (disposition) =>
  `--x\r\nContent-Type: image/png\r\nContent-Disposition: form-data;${disposition}\r\n\r\nx--x\r\n\r\n\r\n--x--`;

it('reads back any form that fetch writes', () => {
  const name = fc.string({ unit: fc.constantFrom(...'a"; =é猫\n😀'), minLength: 1 });
  return fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(name, fc.uint8Array())), async (files) => {
      const form = new FormData();
      for (const [file, bytes] of files) form.append('image', new Blob([bytes]), file);
      const sent = new Response(form);
      const parts = await partsOf(
        Buffer.from(await sent.arrayBuffer()),
        sent.headers.get('content-type'),
        99,
      );
      expect(parts.map(({ file, content }) => [file, new Uint8Array(content)])).toEqual(files);
    }),
  );
});

it.each([
  [formOf(" name=f; filename=a.png; filename*=utf-8''a.png"), 'a.png'],
  [formOf(' name="f"; filename="a \\"b\\".png"'), 'a "b".png'],
  [formOf('filename="";name="f"'), ''],
  [`a preamble\r\n${formOf('name=f')}\r\nan epilogue`, undefined],
])('reads %j', async (body, file) => {
  expect(await partsOf(Buffer.from(body), TYPE, 9)).toEqual([
    { field: 'f', file, content: Buffer.from('x--x\r\n\r\n') },
  ]);
});

it("a form that is cut short anywhere is the sender's fault", async () => {
  const body = Buffer.from(formOf('name=f; filename=a'));
  for (let length = 0; length < body.length; length++)
    await expect(partsOf(body.subarray(0, length), TYPE, 9)).rejects.toThrow(InputError);
});

it('stops at a number of parts, however many and large the rest are', async () => {
  const form = new FormData();
  for (let i = 0; i < 40; i++) form.append('image', new Blob([new Uint8Array(100_000)]), `${i}`);
  const sent = new Response(form);
  const parts = await partsOf(Buffer.from(await sent.arrayBuffer()), sent.headers.get('content-type'), 2);
  expect(parts.map(({ file, content }) => [file, content.length])).toEqual([
    ['0', 100_000],
    ['1', 100_000],
  ]);
});
