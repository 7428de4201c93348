import { find, sentence } from './dom.js';

/** The style sheet fades good news out. Bad news stays until its button or Escape is pressed. */
export function tell(message: string, kind: 'busy' | 'good' | 'bad'): void {
  const note = Object.assign(document.createElement('p'), {
    className: kind,
    textContent: sentence(message),
  });
  note.onanimationend = () => note.remove();
  if (kind === 'bad')
    note.append(
      Object.assign(document.createElement('button'), { textContent: 'Dismiss', onclick: dismiss }),
    );
  find('#status').replaceChildren(note);
}

/** Resolves to whether it worked. */
export function orTell(work: Promise<void>): Promise<boolean> {
  return work.then(
    () => true,
    (error: Error) => {
      tell(error.message, 'bad');
      return false;
    },
  );
}

export function dismiss(): void {
  find('#status').replaceChildren();
}

document.addEventListener('keydown', ({ key }) => key === 'Escape' && dismiss());
