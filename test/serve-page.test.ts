import { once } from 'node:events';
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { bundle, createHandler, evaluate, loadBundle, serve } from 'fewfold';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CHROMIUM } from '../scripts/src/chromium.js';
import { PHONE, visitor } from './support/browser.js';
import { petProject, photo } from './support/pets.js';
import { scratch } from './support/scratch.js';

const TAG = '<img src=x onerror=alert(1)>';

describe.skipIf(!CHROMIUM && !process.env.CI)('the page of serve', async () => {
  const { toy, images, withVal } = await petProject();
  const pets = (await bundle({ ...withVal, scorer: 'protonet', keep: 0.8, out: toy.path('pets.fewfold') }))
    .out;
  const [cat, dog, owl, yak] = images;
  const fileOf = (name, buffer) => ({ name, mimeType: 'image/png', buffer: Buffer.from(buffer) });

  const open = visitor();

  async function serving(options = {}) {
    const path = join(scratch(), 'pets.fewfold');
    copyFileSync(pets, path);
    const server = await serve({ bundle: path, port: 0, ...options });
    onTestFinished(server.close);
    return { ...server, path };
  }

  async function ownServer(listener) {
    const server = createServer(listener).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  async function visit(url, device = {}) {
    const { page, faults, expectTexts } = await open(url, device);
    const ready = () => page.waitForSelector('main:not([inert])');
    const choose = async (files) => {
      await ready();
      await page.setInputFiles('#choose', files);
    };
    return { page, faults, expectTexts, ready, choose };
  }

  it('names chosen, dropped and pasted photos, or says "none of these", and asks no other site', async () => {
    const { page, faults, expectTexts, choose } = await visit((await serving()).url);
    await choose([cat, yak]);
    for (const [type, path] of Object.entries({ drop: dog, paste: owl })) {
      await page.evaluate(
        ([type, bytes]) => {
          const data = new DataTransfer();
          data.items.add(new File([Uint8Array.from(bytes)], 'image.png'));
          const init = { bubbles: true, dataTransfer: data, clipboardData: data };
          document.body.dispatchEvent(new (type === 'drop' ? DragEvent : ClipboardEvent)(type, init));
        },
        [type, [...readFileSync(path)]],
      );
    }
    await expectTexts('.card h3', ['owl', 'dog', 'cat', 'None of these']);

    const { label, probabilities } = await (await loadBundle(pets)).classify(yak);
    const bars = Object.entries(probabilities).sort(([, a], [, b]) => b - a);
    await expectTexts(
      '.card:last-child .bars li',
      bars.map(([name, p]) => `${name}${(100 * p).toFixed(1)}%`),
    );
    await page.uncheck('#reject');
    await expectTexts('.card h3', ['owl', 'dog', 'cat', label]);
    expect(await page.$$eval('.card img', (all) => all.filter((each) => each.naturalWidth > 0).length)).toBe(
      4,
    );
    expect(await page.locator('.edit:visible').count()).toBe(0);
    await page.click('#clear');
    await expectTexts('.card', []);
    expect(faults).toEqual([]);
  });

  it('shows a bad or huge file as its own error, and says when the server has gone', async () => {
    const { url, close } = await serving({ limits: { bodyBytes: 1e6 } });
    const { expectTexts, choose } = await visit(url);
    await choose([fileOf('a', 'no image'), fileOf('b', Buffer.alloc(2e6)), fileOf('c', readFileSync(cat))]);
    await expectTexts('.card .error', [
      expect.stringMatching(/^Cannot read/),
      expect.stringContaining('1 MB'),
      '',
    ]);
    await expectTexts('.card h3', ['No answer', 'No answer', 'cat']);
    await close();
    await choose(dog);
    await expectTexts('.card:first-child .error', [expect.stringContaining('cannot be reached')]);
  });

  it('corrects an answer, adds and removes classes, saves them, and keeps names as text', async () => {
    const { editUrl, url, path } = await serving({ edit: true });
    const { page, faults, expectTexts, choose } = await visit(editUrl);
    const alerts = [];
    page.on('dialog', (dialog) => alerts.push(dialog.type()) && dialog.accept());
    await choose([fileOf(TAG, readFileSync(yak)), fileOf('emu.png', await photo('emu'))]);
    await expectTexts('.card h3', ['None of these', 'None of these']);
    expect(page.url()).toBe(`${url}/`);

    await page.click('.card:first-child .new');
    await page.fill('dialog [type=text]', TAG);
    await page.keyboard.press('Enter');
    await expectTexts('.card:first-child :is(h3, .file)', [TAG, TAG]);

    const shareOfDog = async () =>
      (await (await loadBundle(path)).classify(await photo('emu'))).probabilities.dog;
    const before = await shareOfDog();
    await page.selectOption('.card:last-child select', 'dog');
    await page.click('.card:last-child [type=submit]');
    await expectTexts('.card:last-child .note span', ['Saved as an example of “dog”.']);
    expect(await shareOfDog()).toBeGreaterThan(before);

    await page.reload();
    await page.click('#add');
    await page.fill('dialog [type=text]', 'a/b & c');
    await page.setInputFiles('dialog [type=file]', [
      fileOf('1', await photo('elk', 1)),
      fileOf('2', await photo('elk', 2)),
    ]);
    await page.click('dialog [type=submit]');
    await expectTexts('#count', ['5 classes']);
    await page.getByLabel('Remove cat').click();
    await expectTexts('#classes .name', ['dog', 'owl', TAG, 'a/b & c']);
    expect((await loadBundle(path)).classes).toEqual(['dog', 'owl', TAG, 'a/b & c']);
    expect([alerts, faults]).toEqual([['confirm'], []]);
  });

  it('keeps the other cards and the focus through a save, a rename, taking back and a removal', async () => {
    const { editUrl } = await serving({ edit: true });
    const { page, faults, expectTexts, choose } = await visit(editUrl);
    page.on('dialog', (dialog) => dialog.accept());
    const expectFocus = (selector) => expect.poll(() => page.locator(`${selector}:focus`).count()).toBe(1);
    await choose([yak, cat]);
    await expectTexts('.card h3', ['None of these', 'cat']);
    await page.selectOption('.card:last-child select', 'owl');
    const save = async () => {
      await page.selectOption('.card:first-child select', 'dog');
      await page.press('.card:first-child [type=submit]', 'Enter');
      await expectTexts('.saved .note span', ['Saved as an example of “dog”.']);
    };
    await save();
    await expectFocus('.card:first-child .undo');
    await page.keyboard.press('Enter');
    await expectFocus('.card:first-child select');
    await save();

    await page.getByLabel('Rename dog').click();
    await page.keyboard.type('wolf\n');
    await expectTexts('.saved .note span', ['Saved as an example of “wolf”.']);
    await expectFocus('[aria-label="Rename wolf"]');
    await page.getByLabel('Remove wolf').click();
    await expectFocus('[aria-label="Remove owl"]');
    await expectTexts('.saved', []);
    await expectTexts('.card[aria-busy=true]', []);
    expect([await page.inputValue('.card:last-child select'), faults]).toEqual(['owl', []]);
  });

  it('adds a class of more photos than one request holds, and names the damaged one', async () => {
    const { editUrl, path } = await serving({ edit: true, limits: { bodyBytes: 3000 } });
    const { page, expectTexts } = await visit(editUrl);
    const elks = await Promise.all([1, 2, 3, 4, 5].map(async (i) => fileOf(`${i}`, await photo('elk', i))));
    await page.click('#add');
    await page.fill('dialog [type=text]', 'elk');
    await page.setInputFiles('dialog [type=file]', [...elks, fileOf('torn.png', 'no image')]);
    await page.click('dialog [type=submit]');
    await expectTexts('dialog .error', [expect.stringMatching(/^“torn.png”: cannot read/)]);
    await page.click('dialog [type=submit]');
    await expectTexts('dialog[open]', []);
    expect((await evaluate({ bundle: path, test: withVal.support })).classes.elk).toBe(5);
  });

  it("follows another browser's edit, and stops offering to edit after a restart", async () => {
    const { editUrl, url, token, close } = await serving({ edit: true });
    const { page, expectTexts } = await visit(editUrl);
    await expectTexts('.editing .badge', ['Editing']);
    await fetch(`${url}/classes?class=cat`, {
      method: 'DELETE',
      headers: { authorization: `Bearer ${token}` },
    });
    await expectTexts('#classes .name', ['dog', 'owl']);
    await close();
    await serving({ edit: true, port: Number(new URL(url).port) });
    await expectTexts('#classes .name', ['cat', 'dog', 'owl']);
    expect([await page.isVisible('.badge'), await page.isVisible('#locked')]).toEqual([false, true]);
  });

  it('offers no editing until it has the token, and says when an edit was not saved', async () => {
    const reporter = { warn() {}, progress: expect.unreachable };
    const { url, editUrl, path } = await serving({ edit: true, reporter });
    const { page, expectTexts, ready } = await visit(url);
    await ready();
    expect([await page.isVisible('#locked'), await page.isVisible('#add')]).toEqual([true, false]);
    await page.goto(editUrl);
    rmSync(path);
    page.on('dialog', (dialog) => dialog.accept());
    await page.getByLabel('Remove cat').click();
    await expectTexts('#status .bad', [expect.stringMatching(/^Nothing was changed/)]);
    await expectTexts('#classes .name', ['cat', 'dog', 'owl']);
    await page.keyboard.press('Escape');
    await expectTexts('#status p', []);
  });

  it("cannot be edited or framed by another site's page, even one that has the token", async () => {
    const { url, token, path } = await serving({ edit: true });
    const other = await ownServer((_, response) =>
      response.setHeader('content-type', 'text/html').end(`<iframe src="${url}"></iframe>`),
    );
    const { page, faults } = await visit(other);
    const outcomes = await page.evaluate(
      async ([target, authorization, bytes]) => {
        const init = { method: 'POST', headers: { authorization }, body: Uint8Array.from(bytes) };
        const attempts = ['cors', 'no-cors'].map((mode) => fetch(target, { ...init, mode }));
        return (await Promise.allSettled(attempts)).map(({ status }) => status);
      },
      [`${url}/classes?class=yak`, `Bearer ${token}`, [...readFileSync(yak)]],
    );
    expect(outcomes).toEqual(['rejected', 'fulfilled']);
    expect(readFileSync(path).equals(readFileSync(pets))).toBe(true);
    expect(faults).toContainEqual(expect.stringContaining('frame-ancestors'));
  });

  it('offers the camera on a phone, and fits its width whatever the names', async () => {
    const { editUrl, url, token } = await serving({ edit: true });
    const name = 'w'.repeat(150);
    const headers = { authorization: `Bearer ${token}` };
    await fetch(`${url}/classes?class=${name}`, { method: 'POST', headers, body: readFileSync(yak) });
    const { page, expectTexts } = await visit(editUrl, PHONE);
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      page.getByText('Take a photo').tap(),
    ]);
    expect(await chooser.element().getAttribute('capture')).toBe('environment');
    await chooser.setFiles(fileOf(name, readFileSync(yak)));
    await expectTexts('.card h3', [name]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  });

  it('works under a prefix that the host strips, even without its last slash', async () => {
    const mounted = getRequestListener(createHandler(await loadBundle(pets)), {
      overrideGlobalObjects: false,
    });
    const site = await ownServer((request, response) => {
      if (!request.url.startsWith('/pets')) return response.writeHead(404).end();
      request.url = request.url.replace(/^\/pets\/?/, '/');
      return mounted(request, response);
    });
    const { page, expectTexts, choose } = await visit(`${site}/pets`);
    await choose(dog);
    await expectTexts('.card h3', ['dog']);
    expect(page.url()).toBe(`${site}/pets/`);
  });

  it('sends a drop as one request to a transductive classifier, and offers no rejection that it lacks', async () => {
    const classifier = {
      classes: ['a'],
      transductive: true,
      async classifyEach(images, { reject }) {
        if (reject) throw new Error('there is no threshold');
        return images.map(() => ({ label: `one of ${images.length}`, probabilities: { a: 1 } }));
      },
    };
    const site = await ownServer(
      getRequestListener(createHandler(classifier), { overrideGlobalObjects: false }),
    );
    const { page, expectTexts, choose } = await visit(site);
    await choose([cat, dog]);
    await expectTexts('.card h3', ['one of 2', 'one of 2']);
    expect([await page.isVisible('#together'), await page.isDisabled('#reject')]).toEqual([true, true]);
  });
});
