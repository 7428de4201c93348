import type { LabelState } from '../label-contracts.js';
import { create, find, fromTemplate, sentence } from './dom.js';

const percent = (share: number): string => `${Math.round(100 * share)}%`;
const count = (number: number, one: string, many = `${one}s`): string =>
  `${number.toLocaleString('en')} ${number === 1 ? one : many}`;

/** The side of the page: how far the work is, and the classes. */
export function showProgress(state: LabelState, open: (name: string) => void): void {
  const { table, photos, named, skipped, sure, accuracy, classes, damaged } = state;
  find('#table').textContent = `Answers are saved to ${table}`;
  showFigure(
    '#done',
    `${named}`,
    `of ${count(photos, 'photo')}${skipped > 0 ? `, and ${skipped} skipped` : ''}`,
  );
  if (accuracy) {
    const [low, high] = accuracy.interval.map(percent);
    const basis = count(accuracy.of, 'random photo');
    showFigure('#accuracy', percent(accuracy.value), `between ${low} and ${high}, judging by ${basis}`);
  } else showFigure('#accuracy', '?', 'until you name a random photo');
  const rest = photos - named - skipped;
  if (rest === 0) showFigure('#sure', '–', 'no photo is left');
  else if (sure === null) showFigure('#sure', '?', 'until more are named');
  else showFigure('#sure', percent(sure / rest), `of the other ${count(rest, 'photo')}`);

  find('#count').textContent = count(classes.length, 'class', 'classes');
  const items = classes.map(({ name, named, predicted }) => {
    const item = fromTemplate('class', { '.name': name, '.share': `${named} + ${predicted}` });
    find('button', item).onclick = () => open(name);
    return item;
  });
  find('#classes').replaceChildren(...items);
  find('#names').replaceChildren(...classes.map(({ name }) => new Option(name)));

  find('#damaged').hidden = damaged.length === 0;
  find('#damaged summary').textContent = `${count(damaged.length, 'photo')} cannot be read`;
  find('#damaged ul').replaceChildren(
    ...damaged.map((fault) => create('li', { textContent: sentence(fault) })),
  );
}

function showFigure(selector: string, figure: string, words: string): void {
  find(`${selector} b`).textContent = figure;
  find(`${selector} span`).textContent = words;
}
