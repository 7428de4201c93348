// The cards on the page, and the requests that get their answers.
import type { Description } from '../contracts.js';
import { classify } from './api.js';
import type { Card } from './card.js';
import { find } from './dom.js';

/** Requests at a time. */
const LANES = 4;

/** The cards of each drop, the newest first. A transductive classifier is sent a drop as one request. */
export const drops: Card[][] = [];
/** What is still to be sent. It is replaced when the answers on their way have gone out of date. */
let waiting: (() => Promise<void>)[] = [];
let busyLanes = 0;

export function askAgain(server: Description): void {
  waiting = [];
  for (const cards of drops) ask(cards, server);
}

export function ask(drop: Card[], server: Description): void {
  const asked = waiting;
  for (const card of drop) card.wait();
  for (const cards of server.transductive ? [drop] : drop.map((card) => [card])) {
    waiting.push(async () => {
      const files = cards.map(({ file }) => file);
      const results = await classify(files, find<HTMLInputElement>('#reject').checked, server);
      if (asked === waiting) for (const [i, card] of cards.entries()) card.show(results[i]);
    });
  }
  while (busyLanes < LANES && waiting.length > 0) void runLane();
}

async function runLane(): Promise<void> {
  busyLanes++;
  while (waiting.length > 0) await waiting.shift()?.();
  busyLanes--;
}
