import type { Description, Editor } from '../contracts.js';
import * as api from './api.js';
import { Card } from './card.js';
import { find, fromTemplate, sentence } from './dom.js';
import { onFiles } from './intake.js';
import { askForClass } from './new-class.js';

/** Requests at a time. */
const LANES = 4;

const rejectBox = find<HTMLInputElement>('#reject');
/** The cards of each drop, the newest first. A transductive classifier is sent a drop as one request. */
let drops: Card[][] = [];
/** What is still to be sent. */
let waiting: Card[][] = [];
let busyLanes = 0;
/** Raised when the answers on their way have gone out of date. */
let generation = 0;
let server = await api.describe().catch((error: Error) => {
  tell(sentence(error.message), 'bad');
  throw error;
});

function add(files: readonly File[]): void {
  const cards = files.map((file) => {
    const card = new Card(file, (name) => (name ? teach(card, 'addExamples', name) : addClass(card)));
    return card;
  });
  drops.unshift(cards);
  find('#cards').prepend(...cards.map(({ element }) => element));
  ask(cards);
}

function ask(cards: Card[]): void {
  for (const card of cards) card.wait();
  waiting.push(...(server.transductive ? [cards] : cards.map((card) => [card])));
  while (busyLanes < LANES && waiting.length > 0) void runLane();
}

async function runLane(): Promise<void> {
  busyLanes++;
  for (let cards = waiting.shift(); cards; cards = waiting.shift()) {
    const [asked, files] = [generation, cards.map(({ file }) => file)];
    // A browser may report a refusal in mid-upload as a broken connection, so the size is checked here too.
    const { bodyBytes } = server.limits;
    const results =
      files.reduce((sum, { size }) => sum + size, 0) > bodyBytes
        ? files.map(() => ({ error: `the server takes up to ${bodyBytes / 1e6} MB at once.` }))
        : await api.classify(files, rejectBox.checked);
    if (asked === generation) for (const [i, card] of cards.entries()) card.show(results[i]);
  }
  busyLanes--;
}

function askAgain(): void {
  generation++;
  waiting = [];
  for (const cards of drops) ask(cards);
}

/** Resolves to whether the change was saved. */
async function edit(change: keyof Editor, name: string, files?: readonly File[]): Promise<boolean> {
  const done = { addClass: 'Added', addExamples: 'Added an example to', removeClass: 'Removed' }[change];
  tell('Saving…', 'busy');
  const focused = document.activeElement as HTMLElement;
  find('main').inert = true;
  try {
    server = await api.edit(change, name, files);
    tell(`${done} “${name}”, and saved the bundle.`, 'good');
    showClasses(server);
    askAgain();
    return true;
  } catch (error) {
    tell(sentence((error as Error).message), 'bad');
    return false;
  } finally {
    find('main').inert = false;
    focused.focus({ preventScroll: true });
  }
}

async function teach(card: Card, change: keyof Editor, name: string): Promise<void> {
  if (await edit(change, name, [card.file])) card.markTaught(name);
}

async function addClass(card?: Card): Promise<void> {
  const asked = await askForClass(card?.file);
  if (asked) await (card ? teach(card, 'addClass', asked.name) : edit('addClass', asked.name, asked.files));
}

function showClasses({ classes, editable, transductive }: Description): void {
  const hasToken = api.token() !== null;
  document.body.classList.toggle('editing', editable && hasToken);
  find('#locked').hidden = !editable || hasToken;
  find('#together').hidden = !transductive;
  find('#count').textContent = `${classes.length} ${classes.length === 1 ? 'class' : 'classes'}`;
  const items = classes.map((name) => {
    const item = fromTemplate('class');
    find('.name', item).textContent = name;
    const button = find('button', item);
    button.ariaLabel = `Remove ${name}`;
    button.onclick = () =>
      confirm(`Remove “${name}” and its examples from the bundle? This cannot be undone.`) &&
      edit('removeClass', name);
    return item;
  });
  find('#classes').replaceChildren(...items);
}

/** The style sheet fades good news out, and leaves the rest until it is clicked. */
function tell(message: string, kind: 'busy' | 'good' | 'bad'): void {
  const note = Object.assign(document.createElement('p'), { className: kind, textContent: message });
  note.onclick = note.onanimationend = () => note.remove();
  find('#status').replaceChildren(note);
}

showClasses(server);
rejectBox.checked = server.canReject;
rejectBox.disabled = !server.canReject;
rejectBox.onchange = askAgain;
window.onhashchange = () => showClasses(server);
find('#add').onclick = () => addClass();
find('#clear').onclick = () => {
  for (const card of drops.flat()) card.remove();
  drops = [];
  askAgain();
};
onFiles(add);
find('main').inert = false;
