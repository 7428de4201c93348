import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { init, label, predict } from 'fewfold';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { pileProject, truthOf } from './support/pile.js';
import { fewfold, recorder, write } from './support/toy.js';

const SIZES = { cat: 14, dog: 9, owl: 6 };
const tableOf = (files) => `file,label\n${files.map((file) => `${file},${truthOf(file)}\n`).join('')}`;

async function labelling(options) {
  const server = await label({ ...options, port: 0 });
  onTestFinished(server.close);
  const send = (method, path, query = {}, token = server.token) =>
    fetch(`${server.url}/${path}?${new URLSearchParams(query)}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
    });
  const call = async (...request) => {
    const response = await send(...request);
    return { status: response.status, ...(await response.json()) };
  };
  const answer = (file, name = truthOf(file)) => call('POST', 'answer', { file, class: name });
  return { ...server, send, call, answer };
}

describe('--next', () => {
  it('begins with a photo of each class, suggests once it can, and changes nothing', async () => {
    const { folder, options, labels } = await pileProject(SIZES);
    const { next } = await label({ ...options, next: 3 });
    expect(next.map(({ file }) => truthOf(file)).sort()).toEqual(['cat', 'dog', 'owl']);
    expect([next[0].suggested, existsSync(labels)]).toEqual([null, false]);

    write(labels, tableOf(next.map(({ file }) => file)));
    const rest = (await label({ ...options, next: 99 })).next;
    expect(new Set([...next, ...rest].map(({ file }) => file)).size).toBe(29);
    expect(rest.map(({ suggested }) => suggested)).toEqual(rest.map(({ file }) => truthOf(file)));
    const { stdout } = fewfold(folder, 'label', 'pile', '--labels', 'labels.csv', '--next', '1');
    expect(stdout).toBe(`${rest[0].file}\t${rest[0].suggested}\n`);
  });

  it('finds a rare class that causes no doubt', async () => {
    const { options, labels } = await pileProject({ cat: 60, dog: 60, yak: 1 });
    write(labels, tableOf([0, 1, 2, 3, 4].flatMap((i) => [`pile/cat-${i}.png`, `pile/dog-${i}.png`])));
    const { next } = await label({ ...options, next: 10 });
    expect(next.map(({ file }) => file)).toContain('pile/yak-0.png');
  });

  it('remembers a large pile, and still names its damaged photo', async () => {
    const { options, path } = await pileProject({ cat: 520, dog: 520 });
    write(path('pile/torn.png'), 'no image');
    // The cache trusts no file that has only just been written.
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => vi.useRealTimers());
    const [cold, warm] = [recorder(), recorder()];
    const first = await label({ ...options, next: 5, reporter: cold });
    expect(await label({ ...options, next: 5, reporter: warm })).toEqual(first);
    expect(first.warnings).toEqual([expect.stringContaining('torn.png')]);
    expect([cold.labels(), warm.labels()]).toEqual([['embedding the pile'], []]);
  });

  it.each([
    ['name,kind\na,b', 'no header with the columns "file" and "label"'],
    ['file,label\npile/cat-0.png,cat\n./pile/cat-0.png,dog', 'rows 2 and 3 give'],
    ['file,label\npile/cat-0.png,big, red cat', 'row 2 has more cells'],
    ['file,label\n,cat', 'row 2 has no file'],
  ])('refuses the table %j', async (table, message) => {
    const { options, labels } = await pileProject({ cat: 1 });
    write(labels, table);
    await expect(label({ ...options, next: 1 })).rejects.toThrow(message);
  });
});

describe('the server', () => {
  it('writes only what was said, as a table that predict takes, and estimates from random photos alone', async () => {
    const { options, common, pile, labels, rows } = await pileProject(SIZES);
    const { call, answer } = await labelling(options);
    let state = await call('POST', 'skip', { file: 'pile/cat-0.png' });
    const said = [{ file: 'pile/cat-0.png', label: '', how: 'skipped' }];
    for (let i = 0; i < 16; i++) {
      const [{ file, reason }] = state.next;
      // Every random photo is given a class of its own, which no classifier could have predicted.
      const name = reason === 'random' ? `+odd ${i}` : truthOf(file);
      said.push({ file, label: name.replace('+', "'+"), how: reason === 'random' ? 'random' : 'chosen' });
      state = await answer(file, name);
    }
    expect(rows()).toEqual(said);
    expect(state).toMatchObject({ photos: 29, named: 16, skipped: 1, accuracy: { value: 0, of: 4 } });
    const { classes } = await predict({ ...common, support: labels, images: [pile], scorer: 'centroid:a' });
    expect(classes).toEqual(state.classes.map(({ name }) => name).sort());
  });

  it('undoes answers, corrections and renames, also after a restart', async () => {
    const { options, rows } = await pileProject(SIZES);
    const first = await labelling(options);
    for (const file of ['pile/cat-0.png', 'pile/dog-0.png', 'pile/dog-0.png']) await first.answer(file);
    const before = rows();
    await first.answer('pile/dog-0.png', 'CAT');
    await first.call('PATCH', 'classes', { class: 'cat', to: 'lynx' });
    expect(rows().map(({ label }) => label)).toEqual(['lynx', 'lynx']);
    for (let i = 0; i < 2; i++) await first.call('POST', 'undo');
    expect(rows()).toEqual(before);

    const { next } = await (await labelling(options)).call('POST', 'undo');
    expect([next[0].file, rows()]).toEqual(['pile/dog-0.png', before.slice(0, 1)]);
  });

  it('puts a wrong answer first among the photos of its class', async () => {
    const { options, labels } = await pileProject(SIZES);
    const files = [0, 1, 2, 3].flatMap((i) => [
      `pile/cat-${i}.png`,
      `pile/dog-${i}.png`,
      `pile/owl-${i}.png`,
    ]);
    write(labels, `${tableOf(files)}pile/dog-5.png,cat\n`);
    const { named, predicted } = await (await labelling(options)).call('GET', 'members', { class: 'cat' });
    expect([named.length, named[0].file, predicted.length]).toEqual([5, 'pile/dog-5.png', 10]);
  });

  it("keeps a spreadsheet's title, separator and columns, and a row whose photo is gone", async () => {
    const { options, labels, path } = await pileProject(SIZES);
    write(path('pile/torn.png'), 'no image');
    write(
      labels,
      '\ufeffMy pets\r\nDepth;Label;File\r\n-3;cat;pile\\cat-0.png\r\n;;\r\n"a;b";owl;pile/gone.png\r\n',
    );
    const { answer, warnings } = await labelling(options);
    expect(warnings).toEqual([expect.stringContaining('pile/gone.png'), expect.stringContaining('torn.png')]);
    expect(await answer('pile/dog-0.png')).toMatchObject({
      photos: 29,
      named: 2,
      damaged: [expect.any(String)],
    });
    expect(readFileSync(labels, 'utf8').replace('random', 'chosen')).toBe(
      '\ufeffMy pets\nDepth;Label;File;how\n-3;cat;pile\\cat-0.png;\n"a;b";owl;pile/gone.png;\n;dog;pile/dog-0.png;chosen\n',
    );
  });

  it("keeps Excel's letters and signed numbers, and classes that differ by a sign", async () => {
    const { options, labels } = await pileProject(SIZES);
    const rows = 'file;label;note\npile/cat-0.png;Käfer;-1,5\npile/cat-1.png;CD4;-5%\n';
    write(labels, Buffer.from(rows, 'latin1'));
    await (await labelling(options)).answer('pile/dog-0.png', 'CD4-');
    expect(readFileSync(labels, 'utf8')).toMatch(/^\ufeff.*Käfer;"-1,5";.*CD4;-5%;.*;CD4-;/s);
  });

  it('leaves a table whose name was cleared usable as a support set', async () => {
    const { common, pile, labels } = await pileProject(SIZES);
    write(labels, 'file,label,how\npile/cat-0.png,cat,chosen\npile/dog-0.png,dog,\npile/owl-0.png,,chosen\n');
    const { classes } = await predict({ ...common, support: labels, images: [pile] });
    expect(classes).toEqual(['cat', 'dog']);
  });

  it('never saves over a table that has changed, and goes on from the new one', async () => {
    const { options, labels, rows, folder } = await pileProject(SIZES);
    const { answer } = await labelling(options);
    write(labels, tableOf(['pile/owl-0.png']));
    expect(await answer('pile/cat-0.png')).toMatchObject({ status: 409 });
    expect(await answer('pile/cat-0.png')).toMatchObject({ status: 200, named: 2 });
    expect(rows().map(({ label }) => label)).toEqual(['owl', 'cat']);
    expect(readdirSync(folder).filter((name) => name.startsWith('labels'))).toEqual(['labels.csv']);
  });

  it("serves the pile's photos and no other file, and only with the token", async () => {
    const { options, labels, path } = await pileProject(SIZES);
    write(path('private.png'), readFileSync(path('pile/owl-0.png')));
    write(labels, 'file,label\nprivate.png,owl\n');
    const { send, call } = await labelling(options);
    const photo = await send('GET', 'photo', { file: 'pile/cat-0.png' });
    expect([photo.status, photo.headers.get('content-type')]).toEqual([200, 'image/jpeg']);
    for (const file of ['private.png', 'pile/../private.png', 'labels.csv', path('adapters.json')])
      expect((await send('GET', 'photo', { file })).status).toBe(404);
    for (const route of [
      'GET state',
      'GET photo',
      'GET members',
      'POST answer',
      'POST skip',
      'POST undo',
      'PATCH classes',
    ])
      expect((await send(...route.split(' '), {}, 'other')).status).toBe(401);
    expect((await call('GET', 'state')).classes).toMatchObject([{ name: 'owl', named: 1 }]);
  });
});

it('init takes a pile, and still refuses a folder with no photos', async () => {
  const { pile, path } = await pileProject({ cat: 2, dog: 1 });
  const options = { support: pile, config: path('new.json') };
  expect(await init(options)).toMatchObject({ classes: {}, unlabelled: 3, warnings: [] });
  for (const name of readdirSync(pile)) rmSync(path('pile', name));
  await expect(init({ ...options, force: true })).rejects.toThrow('no images');
});
