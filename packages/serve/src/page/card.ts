import type { Result } from './api.js';
import { find, fromTemplate, sentence } from './dom.js';
import { orTell } from './status.js';

const SHOWN_CLASSES = 4;
const PERCENT = new Intl.NumberFormat('en', { style: 'percent', minimumFractionDigits: 1 });

/** One photo and its answer. */
export class Card {
  readonly element = fromTemplate('card');
  readonly #image = find<HTMLImageElement>('img', this.element);
  readonly #choice = find<HTMLSelectElement>('select', this.element);

  /** The class that the photo has been saved to. */
  savedTo?: string;

  /** `save` is given the class that the user says is right, or nothing for a new one. */
  constructor(
    readonly file: File,
    { save, takeBack }: { save(name?: string): void; takeBack(name: string): Promise<void> },
  ) {
    find('.file', this.element).textContent = file.name;
    // The server reads formats that a browser cannot show, such as TIFF and HEIC.
    this.#image.onerror = () => this.#image.remove();
    this.#image.src = URL.createObjectURL(file);
    find('form', this.element).onsubmit = (event) => {
      event.preventDefault();
      save(this.#choice.value);
    };
    find('.new', this.element).onclick = () => save();
    find('.undo', this.element).onclick = () => orTell(takeBack(this.savedTo as string));
  }

  wait(): void {
    this.element.ariaBusy = 'true';
  }

  show(result: Result): void {
    this.element.ariaBusy = 'false';
    const failed = 'error' in result;
    const ranked = failed ? [] : Object.entries(result.probabilities).sort(([, a], [, b]) => b - a);
    this.element.dataset.state = failed ? 'failed' : result.label === null ? 'unknown' : 'known';
    find('h3', this.element).textContent = failed ? 'No answer' : (result.label ?? 'None of these');
    find('.error', this.element).textContent = failed ? sentence(result.error) : '';
    find('.bars', this.element).replaceChildren(...ranked.slice(0, SHOWN_CLASSES).map(barOf));
    // The likeliest come first, since the right class is seldom far down.
    const options = ranked.map(([name]) => new Option(name, name));
    const chosen = this.#choice.value;
    this.#choice.replaceChildren(new Option('It is really…', ''), ...options);
    if (ranked.some(([name]) => name === chosen)) this.#choice.value = chosen;
  }

  markSaved(name?: string): void {
    this.savedTo = name;
    this.element.classList.toggle('saved', name !== undefined);
    find('.note span', this.element).textContent = name ? `Saved as an example of “${name}”.` : '';
  }

  /** The control that was pressed has just been hidden, and its counterpart takes over. */
  focus(): void {
    (this.savedTo ? find('.undo', this.element) : this.#choice).focus({ preventScroll: true });
  }

  remove(): void {
    URL.revokeObjectURL(this.#image.src);
    this.element.remove();
  }
}

function barOf([name, probability]: [string, number]): HTMLElement {
  const bar = fromTemplate('bar', { '.name': name, '.share': PERCENT.format(probability) });
  bar.style.setProperty('--share', `${probability}`);
  return bar;
}
