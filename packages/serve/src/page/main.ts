import type { Description } from '../contracts.js';
import { ask, askAgain, drops } from './answers.js';
import * as api from './api.js';
import { call } from './call.js';
import { Card } from './card.js';
import { askForName } from './dialog.js';
import { find, fromTemplate } from './dom.js';
import { onFiles } from './intake.js';
import { orTell, tell } from './status.js';

interface Change {
  readonly name: string;
  readonly to?: string;
  readonly files?: readonly File[];
}

/** How often the page looks for a restart, or for another browser's edit. */
const REFRESH_MILLISECONDS = 3000;

const rejectBox = find<HTMLInputElement>('#reject');
/** Raised by each edit, so that no description from before it is shown after it. */
let edits = 0;
let server = await call<Description>('GET classes').catch((error: Error) => {
  tell(error.message, 'bad');
  throw error;
});

function cardOf(file: File): Card {
  const files = [file];
  const card: Card = new Card(file, {
    async save(chosen) {
      const route = chosen ? 'POST examples' : 'POST classes';
      const saveTo = async (name: string) => {
        await edit(route, { name, files }, `Saved the photo to “${name}”.`);
        card.markSaved(name);
      };
      await (chosen ? orTell(saveTo(chosen)) : askForName({ title: 'Add a class', save: saveTo }));
      if (card.savedTo) card.focus();
    },
    async takeBack(name) {
      await edit('DELETE examples', { name, files }, `Took the photo out of “${name}”.`);
      card.markSaved();
      card.focus();
    },
  });
  return card;
}

async function edit(route: string, { name, to, files }: Change, done: string): Promise<void> {
  tell('Saving…', 'busy');
  const focused = document.activeElement as HTMLElement;
  find('main').inert = true;
  edits++;
  try {
    const next = await call<Description>(route, { class: name, ...(to && { to }) }, files);
    if (to) for (const card of drops.flat()) if (card.savedTo === name) card.markSaved(to);
    show(next);
    tell(done, 'good');
  } finally {
    find('main').inert = false;
    focused.focus({ preventScroll: true });
  }
}

/** The photos go in as many requests as the server's limits ask for. If one fails, a second try goes on from there. */
function addClass(): void {
  let added: string | undefined;
  const save = async (name: string, photos: HTMLInputElement): Promise<void> => {
    await dropUnreadable(photos);
    for (const files of api.inRequests([...(photos.files ?? [])], server)) {
      const route = name === added ? 'POST examples' : 'POST classes';
      await edit(route, { name, files }, `Added “${name}”.`);
      added = name;
    }
  };
  void askForName({ title: 'Add a class', withPhotos: true, save });
}

/** Takes the photos that the server cannot read out of the field, and throws an error that names them. */
async function dropUnreadable(photos: HTMLInputElement): Promise<void> {
  const [sound, faults] = [new DataTransfer(), [] as string[]];
  for (const files of api.inRequests([...(photos.files ?? [])], server)) {
    for (const [i, result] of (await api.classify(files, false, server)).entries()) {
      if ('error' in result) faults.push(`“${files[i].name}”: ${result.error}`);
      else sound.items.add(files[i]);
    }
  }
  // Where all fail, the photos may not be the cause, and the edit itself will say what is.
  if (faults.length === 0 || sound.files.length === 0) return;
  photos.files = sound.files;
  throw new Error(`${faults.join(' ')} Save again to add the class with the other photos.`);
}

function itemOf(name: string, place: number): HTMLElement {
  const item = fromTemplate('class', { '.name': name });
  const [rename, remove] = item.querySelectorAll('button');
  [rename.ariaLabel, remove.ariaLabel] = [`Rename ${name}`, `Remove ${name}`];
  // The list is made anew, so the focus goes to the button that is now in the same place.
  const focus = (selector: string): void => {
    const buttons = find('#classes').querySelectorAll<HTMLElement>(selector);
    buttons[Math.min(place, buttons.length - 1)].focus();
  };
  rename.onclick = async () => {
    const save = (to: string) => edit('PATCH classes', { name, to }, `Renamed “${name}” to “${to}”.`);
    if (await askForName({ title: 'Rename the class', name, save })) focus('.rename');
  };
  remove.onclick = async () => {
    if (!confirm(`Remove “${name}” and its examples from the bundle? This cannot be undone.`)) return;
    await orTell(edit('DELETE classes', { name }, `Removed “${name}”.`).then(() => focus('.remove')));
  };
  return item;
}

function show(next: Description): void {
  const { classes, editable, authorized, transductive, canReject } = next;
  server = next;
  document.body.classList.toggle('editing', authorized);
  find('#locked').hidden = !editable || authorized;
  find('#together').hidden = !transductive;
  find('#count').textContent = `${classes.length} ${classes.length === 1 ? 'class' : 'classes'}`;
  find('#classes').replaceChildren(...classes.map(itemOf));
  if (rejectBox.disabled === canReject) [rejectBox.checked, rejectBox.disabled] = [canReject, !canReject];
  for (const card of drops.flat()) if (card.savedTo && !classes.includes(card.savedTo)) card.markSaved();
  askAgain(server);
}

async function refresh(): Promise<void> {
  if (document.hidden || find('main').inert) return;
  const before = edits;
  const next = await call<Description>('GET classes').catch(() => server);
  if (edits === before && JSON.stringify(next) !== JSON.stringify(server)) show(next);
}

rejectBox.disabled = true;
show(server);
rejectBox.onchange = () => askAgain(server);
window.onhashchange = document.onvisibilitychange = refresh;
setInterval(refresh, REFRESH_MILLISECONDS);
find('#add').onclick = addClass;
find('#clear').onclick = () => {
  for (const card of drops.splice(0).flat()) card.remove();
  askAgain(server);
};
onFiles((files) => {
  const cards = files.map(cardOf);
  drops.unshift(cards);
  find('#cards').prepend(...cards.map(({ element }) => element));
  ask(cards, server);
});
find('main').inert = false;
