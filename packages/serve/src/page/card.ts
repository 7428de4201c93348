import type { Result } from './api.js';
import { find, fromTemplate, sentence } from './dom.js';

const SHOWN_CLASSES = 4;
const PERCENT = new Intl.NumberFormat('en', { style: 'percent', minimumFractionDigits: 1 });

/** One photo and its answer. */
export class Card {
  readonly element = fromTemplate('card');
  readonly #image = find<HTMLImageElement>('img', this.element);
  readonly #choice = find<HTMLSelectElement>('select', this.element);

  /** `teach` is given the class that the user says is right, or nothing for a new one. */
  constructor(
    readonly file: File,
    teach: (name?: string) => void,
  ) {
    find('.file', this.element).textContent = file.name;
    // The server reads formats that a browser cannot show, such as TIFF and HEIC.
    this.#image.onerror = () => this.#image.remove();
    this.#image.src = URL.createObjectURL(file);
    find('form', this.element).onsubmit = (event) => {
      event.preventDefault();
      teach(this.#choice.value);
    };
    find('.new', this.element).onclick = () => teach();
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
    this.#choice.replaceChildren(new Option('It is really…', ''), ...options);
  }

  /** The photo has become an example, and must not become one twice. */
  markTaught(name: string): void {
    this.element.classList.add('taught');
    find('.lesson', this.element).textContent = `Saved as an example of “${name}”.`;
  }

  remove(): void {
    URL.revokeObjectURL(this.#image.src);
    this.element.remove();
  }
}

function barOf([name, probability]: [string, number]): HTMLElement {
  const bar = fromTemplate('bar');
  find('.name', bar).textContent = name;
  find('.share', bar).textContent = PERCENT.format(probability);
  bar.style.setProperty('--share', `${probability}`);
  return bar;
}
