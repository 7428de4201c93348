import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CHROMIUM } from '../scripts/src/chromium.js';
import { PHONE, visitor } from './support/browser.js';
import { pileProject, truthOf } from './support/pile.js';
import { BIN } from './support/toy.js';

const NAMES = { cat: 'cat', dog: '<img src=x onerror=alert(1)>', owl: 'w'.repeat(120) };

describe.skipIf(!CHROMIUM && !process.env.CI)('the page of label', () => {
  const visit = visitor();

  async function started(cwd, port = '0') {
    const args = [
      'label',
      'pile',
      '--labels',
      'labels.csv',
      '--cache-dir',
      'cache',
      '--port',
      port,
      '--json',
    ];
    const child = spawn(process.execPath, [BIN, ...args], { cwd });
    onTestFinished(() => child.kill('SIGKILL'));
    return { child, ...JSON.parse((await once(child.stdout, 'data'))[0]) };
  }

  it.each([
    ['by keyboard alone', {}],
    ['by tapping, on a phone', PHONE],
  ])('names a pile %s, and loses no answer when the server is killed', async (_, device) => {
    const { folder, rows } = await pileProject({ cat: 5, dog: 4, owl: 3 });
    const first = await started(folder);
    const { page, faults, expectTexts } = await visit(first.editUrl, device);
    const press = (key, selector) => (device.hasTouch ? page.tap(selector) : page.keyboard.press(key));
    const shown = async () => {
      await page.waitForSelector('main:not([aria-busy=true]):not(:has(~ dialog[open])) #question img[src]');
      return page.textContent('#question .file');
    };
    const said = [];
    const expectNamed = () => expectTexts('#done b', [`${said.length}`]);
    const nameNext = async () => {
      const file = await shown();
      const name = NAMES[truthOf(file)];
      const digit = (await page.locator('#choices .name').allTextContents()).indexOf(name) + 1;
      if ((await page.textContent('#accept .name')) === name) await press('Enter', '#accept');
      else if (digit > 0) await press(`${digit}`, `#choices button:nth-child(${digit})`);
      else {
        await press('n', '#other');
        await page.keyboard.insertText(name);
        await press('Enter', 'dialog [type=submit]');
      }
      said.push({ file, label: name });
      await expectNamed();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
    };

    for (let i = 0; i < 6; i++) await nameNext();
    await shown();
    await press('u', '#undo');
    const undone = said.pop();
    await expectNamed();
    expect([await shown(), faults]).toEqual([undone.file, []]);

    first.child.kill('SIGKILL');
    await once(first.child, 'exit');
    await press('Enter', '#accept');
    await expectTexts('#status .bad', [expect.stringContaining('cannot be reached')]);
    expect(await shown()).toBe(undone.file);
    expect(rows()).toMatchObject(said);

    await page.goto((await started(folder, new URL(first.url).port)).editUrl);
    await expectTexts('#status p', []);
    while (said.length < 11) await nameNext();
    const last = await shown();
    await press('s', '#skip');
    await expectTexts('#question h2', ['Every photo has an answer']);
    expect(rows()).toMatchObject([...said, { file: last, label: '', how: 'skipped' }]);
    await expectTexts('#accuracy b', [expect.stringMatching(/^\d+%$/)]);
  });

  it('shows the photos of a class, corrects one, and renames the class', async () => {
    const { folder, rows } = await pileProject({ cat: 5, dog: 4 });
    const { editUrl, url, token } = await started(folder);
    const headers = { authorization: `Bearer ${token}` };
    for (const name of ['cat', 'dog'])
      await fetch(`${url}/answer?file=pile/${name}-0.png&class=${name}`, { method: 'POST', headers });
    const { page, faults, expectTexts } = await visit(editUrl);
    await page.click('#classes li:first-child button');
    await expectTexts('#members h3', ['Named by you (1)', 'Predicted (4)']);
    expect(await page.isVisible('#question')).toBe(false);
    await page.click('#predicted li:first-child button');
    await page.keyboard.press('Enter');
    await expectTexts('#members h3', ['Named by you (2)', 'Predicted (3)']);
    await page.click('#rename');
    await page.keyboard.type('lynx\n');
    await expectTexts('#members h2', ['lynx']);
    expect([rows().map(({ label }) => label), faults]).toEqual([['lynx', 'dog', 'lynx'], []]);
  });
});
