import { create, find, sentence } from './dom.js';

/** The style sheet fades good news out. Bad news stays until its button or Escape is pressed. */
export function tell(message: string, kind: 'busy' | 'good' | 'bad'): void {
  const note = create('p', { className: kind, textContent: sentence(message) });
  note.onanimationend = () => note.remove();
  if (kind === 'bad') note.append(create('button', { textContent: 'Dismiss', onclick: dismiss }));
  find('#status').replaceChildren(note);
}

export function orTell(work: Promise<void>): Promise<void> {
  return work.catch((error: Error) => tell(error.message, 'bad'));
}

export function dismiss(): void {
  find('#status').replaceChildren();
}

document.addEventListener('keydown', ({ key }) => key === 'Escape' && dismiss());
