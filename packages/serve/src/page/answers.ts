import type { Description } from '../contracts.js';
import * as api from './api.js';
import type { Card } from './card.js';
import { find } from './dom.js';

/** Requests at a time. */
const LANES = 4;

/** The cards on the page, and the requests that get their answers. */
export class Answers {
  /** The cards of each drop, the newest first. A transductive classifier is sent a drop as one request. */
  #drops: Card[][] = [];
  /** What is still to be sent. */
  #waiting: Card[][] = [];
  #busyLanes = 0;
  /** Raised when the answers on their way have gone out of date. */
  #generation = 0;

  constructor(private readonly server: () => Description) {}

  get cards(): Card[] {
    return this.#drops.flat();
  }

  add(cards: Card[]): void {
    this.#drops.unshift(cards);
    find('#cards').prepend(...cards.map(({ element }) => element));
    this.#ask(cards);
  }

  askAgain(): void {
    this.#generation++;
    this.#waiting = [];
    for (const cards of this.#drops) this.#ask(cards);
  }

  clear(): void {
    for (const card of this.cards) card.remove();
    this.#drops = [];
    this.askAgain();
  }

  #ask(cards: Card[]): void {
    for (const card of cards) card.wait();
    this.#waiting.push(...(this.server().transductive ? [cards] : cards.map((card) => [card])));
    while (this.#busyLanes < LANES && this.#waiting.length > 0) void this.#runLane();
  }

  async #runLane(): Promise<void> {
    this.#busyLanes++;
    for (let cards = this.#waiting.shift(); cards; cards = this.#waiting.shift()) {
      const [asked, files] = [this.#generation, cards.map(({ file }) => file)];
      const results = await api.classify(files, find<HTMLInputElement>('#reject').checked, this.server());
      if (asked === this.#generation) for (const [i, card] of cards.entries()) card.show(results[i]);
    }
    this.#busyLanes--;
  }
}
