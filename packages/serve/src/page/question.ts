import type { LabelState, Question } from '../label-contracts.js';
import { find, fromTemplate } from './dom.js';
import { imageOf } from './photos.js';

const REASONS = {
  typical: 'Typical of many photos in the pile',
  doubtful: 'The classifier is in doubt about this one',
  unusual: 'Unlike all that you have named',
  random: 'Drawn at random, to measure the accuracy',
  review: 'A second look',
};
const DIGITS = 9;

/** Shows a photo with its choices, or that none is left. */
export function showQuestion(
  question: Question | undefined,
  { classes, canUndo }: LabelState,
  answer: (name: string) => void,
): void {
  const [suggested] = question?.ranked ?? [];
  find('#question .photo').replaceChildren(...(question ? [imageOf(question.file)] : []));
  find('#reason').textContent = question ? REASONS[question.reason] : '';
  find('#question h2').textContent = question ? 'What is this?' : 'Every photo has an answer';
  find('#question .file').textContent = find('#question .file').title = question?.file ?? '';
  find('#accept .name').textContent = suggested ?? 'Name its class…';
  find('#other span').textContent = classes.length > DIGITS ? 'Other class' : 'New class';
  for (const id of ['#accept', '#other', '#skip']) find(id).hidden = !question;
  find<HTMLButtonElement>('#undo').disabled = !canUndo;

  // While there is a digit for every class, each keeps its own, so that the fingers can learn it.
  const names = classes.length > DIGITS ? question?.ranked : question && classes.map(({ name }) => name);
  const choices = (names ?? []).map((name, i) => {
    const button = fromTemplate('choice', { '.name': name, kbd: `${i + 1}` });
    button.ariaKeyShortcuts = `${i + 1}`;
    button.onclick = () => answer(name);
    return button;
  });
  find('#choices').replaceChildren(...choices);
}
