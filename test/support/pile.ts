// A pile of toy photos whose file names tell a test, and nothing else, what they show.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { scratch } from './scratch.js';
import { TOY_CONFIG, toyEncoder, toyImage, write } from './toy.js';

export const truthOf = (file) => /(\w+)-\d+\.png$/.exec(file)[1];

export async function pileProject(sizes, noise = 15) {
  const folder = scratch();
  const path = (...parts) => join(folder, ...parts);
  for (const [name, size] of Object.entries(sizes))
    for (let i = 0; i < size; i++) write(path('pile', `${name}-${i}.png`), await toyImage(name, i, noise));
  write(path('a.onnx'), toyEncoder(1));
  const config = write(path('adapters.json'), { version: 1, encoders: { a: TOY_CONFIG.encoders.a } });
  const [pile, labels] = [path('pile'), path('labels.csv')];
  const common = { config, cacheDir: path('cache'), threads: 1 };
  return {
    folder,
    path,
    pile,
    labels,
    common,
    options: { ...common, pile, labels },
    rows: () => parse(readFileSync(labels), { columns: true }),
  };
}
