import { type ComparisonRun, marginOf } from '@fewfold/core';
import { markup } from '../markup.js';
import { change, ensembleName } from '../text.js';
import { byRun, type Section, table, withInterval } from './parts.js';

export function credit(runs: readonly ComparisonRun[]): Section {
  const part = (gain?: number) => (gain === undefined ? '–' : change(gain));
  const lead = (gain?: number, halfWidth = 0) =>
    gain === undefined ? '–' : withInterval(change(gain), halfWidth);
  return {
    id: 'credit',
    title: 'Where the gain comes from',
    lead:
      "Three parts add up to each gain. Centring is what a plain nearest centroid on the baseline's own encoder " +
      "gains. Encoder is what one on the plug-in's encoder adds to that. Method is the lead over that control. " +
      `Intervals are over ${runs[0].target === undefined ? 'classes' : 'episodes'}, and passes are forward passes per image.`,
    body: byRun(runs, ({ ensembles, scorers }) => [
      table(
        ['Ensemble', 'Fusion', 'Best member', 'Centring', 'Encoder', 'Method', 'Over best member', 'Passes'],
        ensembles.map((each) => [
          ensembleName(each),
          each.fusion,
          each.bestMember,
          part(each.credit?.centring),
          part(each.credit?.encoder),
          lead(each.overControl, marginOf(each, 'overControl')),
          lead(each.overBestMember, marginOf(each, 'overBestMember')),
          each.passes,
        ]),
        3,
      ),
      Object.entries(scorers).map(
        ([name, { choices }]) =>
          choices &&
          markup`<p class="note">What was chosen for ${name}, without the test classes:</p>
            <ul class="note">${choices.map((choice) => markup`<li>${choice}</li>`)}</ul>`,
      ),
    ]),
  };
}
