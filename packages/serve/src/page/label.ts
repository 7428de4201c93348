// The page moves on only when the server has saved an answer, so what it shows as answered is never lost.
import type { LabelState, Members, Question } from '../label-contracts.js';
import { call } from './call.js';
import { askForName } from './dialog.js';
import { find } from './dom.js';
import { showMembers } from './members.js';
import { tileOf } from './photos.js';
import { showProgress } from './progress.js';
import { showQuestion } from './question.js';
import { dismiss, orTell } from './status.js';

let state: LabelState;
/** A photo that the user has picked, which goes before those that wait. */
let picked: Question | undefined;
/** The class whose photos are being looked through. */
let viewed: string | undefined;

const current = (): Question | undefined => picked ?? state.next[0];

async function show(): Promise<void> {
  if (!state.classes.some(({ name }) => name === viewed)) viewed = undefined;
  const name = picked ? undefined : viewed;
  if (name) showMembers(name, await call<Members>('GET members', { class: name }), pick);
  else showQuestion(current(), state, (chosen) => orTell(answer(chosen)));
  const upcoming = viewed ? [] : state.next.filter(({ file }) => file !== current()?.file);
  find('#upcoming ol').replaceChildren(...upcoming.map((each) => tileOf(each, pick, each.ranked[0])));
  showProgress(state, view);
  find('main').hidden = false;
  [find('#question').hidden, find('#members').hidden] = [!!name, !name];
  find('#upcoming').hidden = upcoming.length === 0;
  focus();
}

function focus(): void {
  find(find('#members').hidden ? '#accept' : '#members h2').focus({ preventScroll: true });
}

function pick(question?: Question): void {
  picked = question;
  void orTell(show());
  scrollTo(0, 0);
}

function view(name?: string): void {
  viewed = name;
  pick();
}

/** A key that is pressed during a save was meant for a photo that has not been seen, and is ignored. */
async function change(route: string, query = {}, onSaved = () => {}): Promise<void> {
  const main = find('main');
  if (main.ariaBusy === 'true') return;
  main.ariaBusy = 'true';
  try {
    state = await call(route, query);
    picked = undefined;
    onSaved();
    dismiss();
  } catch (error) {
    // The table may have been read again. The photo stays, so that the answer can be repeated.
    picked = viewed && !picked ? undefined : current();
    state = await call<LabelState>('GET state').catch(() => state);
    throw error;
  } finally {
    await show().finally(() => (main.ariaBusy = 'false'));
  }
}

function answer(name: string): Promise<void> {
  return change('POST answer', { file: current()?.file, class: name });
}

async function typeName(): Promise<void> {
  await askForName({ title: 'Name its class', save: answer });
  focus();
}

async function rename(name: string): Promise<void> {
  const before = state.classes.map((each) => each.name);
  const save = async (to: string): Promise<void> => {
    if (to !== name && before.includes(to) && !confirm(`Merge “${name}” into “${to}”?`)) return;
    await change('PATCH classes', { class: name, to }, () => (viewed = to));
  };
  await askForName({ title: 'Rename the class', name, save });
  focus();
}

function onKey(event: KeyboardEvent): void {
  if (find('main').hidden || find('dialog[open]') || event.altKey) return;
  const key = event.key.toUpperCase();
  // A key that is held down would name photos unseen.
  if (event.repeat && key === 'ENTER') event.preventDefault();
  if (key === 'ESCAPE' && (picked || viewed)) view(picked && viewed);
  if (event.repeat || find('#question').hidden) return;
  const shortcut = event.ctrlKey || event.metaKey ? key === 'Z' && 'U' : key;
  const button =
    key === 'ENTER' && event.target === document.body
      ? find('#accept')
      : [...document.querySelectorAll('button')].find((each) => each.ariaKeyShortcuts === shortcut);
  if (!button || button.hidden) return;
  event.preventDefault();
  button.click();
}

async function load(): Promise<void> {
  state = await call('GET state');
  picked = undefined;
  dismiss();
  await show();
}

find('#accept').onclick = () => {
  const suggested = current()?.ranked[0];
  return suggested ? orTell(answer(suggested)) : typeName();
};
find('#other').onclick = typeName;
find('#skip').onclick = () => orTell(change('POST skip', { file: current()?.file }));
find('#undo').onclick = () => orTell(change('POST undo', {}, () => (viewed = undefined)));
find('#rename').onclick = () => rename(viewed as string);
find('#back').onclick = () => view();
document.onkeydown = onKey;
// The link of a restarted server differs from the old one only in its fragment.
window.onhashchange = () => orTell(load());
await orTell(load());
