import { dot, line, ruleY } from '@observablehq/plot';
import type { ClassTotals } from '../evidence/class-tally.js';
import { type Content, markup } from '../markup.js';
import { counted, inert, points } from '../text.js';
import { chart, coloured, INK, legend, panels, path, type Section, SIDES, strips, table } from './parts.js';
import type { Subject } from './subjects.js';
import type { Thumbnails } from './thumbnails.js';

/** Up to this many classes each get a line of the plot. More become a cloud. */
const MOST_LINES = 30;
const MOST_PAIRS = 8;
/** On the whole page, to bound its size. */
const MOST_CLASSES = 5000;

export function classes(subjects: readonly Subject[], thumbnails: Thumbnails): Section {
  const most = Math.floor(MOST_CLASSES / subjects.length);
  return {
    id: 'classes',
    title: 'Classes',
    lead: 'Accuracy on the queries of each test class, in per cent, and the pairs that were taken for each other most.',
    body: panels(subjects, (subject) => panel(subject, most, thumbnails)),
  };
}

function panel({ study, episodes }: Subject, most: number, thumbnails: Thumbnails): Content {
  const all = study.classes.classes;
  const { hasEnsemble } = study;
  const sides = hasEnsemble ? SIDES.map(({ label }) => label) : ['Alone'];
  const list = (rows: readonly ClassTotals[]): Content =>
    table(
      ['Class', 'Queries', ...sides, ...(hasEnsemble ? ['Change'] : [])],
      rows.map((each) => [
        path(each.name),
        each.queries,
        ...each.right.map((right) => points(right / each.queries, 1)),
        ...(hasEnsemble ? [coloured((each.right[1] - each.right[0]) / each.queries, 1)] : []),
      ]),
    );
  const pairs = study.classes
    .mostConfused(MOST_PAIRS, episodes)
    .map(({ classes, queries, mistakes }) => [
      classes.map(
        ({ name, image }) =>
          markup`<span class="named">${thumbnails.show(image)}<span>${path(name)}</span></span>`,
      ),
      queries,
      ...mistakes,
    ]);
  const few = all.length <= MOST_LINES;
  const stride = Math.ceil(all.length / most);
  const overview = few
    ? [hasEnsemble && legend(SIDES), lines(all)]
    : [
        hasEnsemble && cloud(all.filter((_, i) => i % stride === 0)),
        hasEnsemble &&
          markup`<p class="note">${stride > 1 ? `One class in ${stride} is drawn.` : 'A dot is a class.'}
          Those above the line gained. ${tally(all)}</p>`,
        markup`<h4>The hardest</h4>`,
        list(all.slice(0, hasEnsemble ? 5 : 15)),
      ];
  return markup`<div class="columns"><div><h4>Accuracy by class</h4>${overview}</div>
    <div><h4>Most confused pairs <small>mistakes, counted</small></h4>${
      pairs.length === 0
        ? markup`<p class="note">No query was answered wrongly.</p>`
        : markup`<div class="${all.some(({ name }) => name.length > 10) && 'long'}">${table(['Pair', 'Queries', ...sides], pairs)}</div><p class="note">The queries
            of either class in episodes that held both, and how many of them were given to the other.</p>`
    }</div></div>
    <details><summary>${all.length > most ? `The hardest ${most} of` : 'All'} ${counted(all.length, 'class', 'classes')}, as a table</summary>
    ${list(all.slice(0, most))}</details>`;
}

const accuracyOf = (who: number) => (each: ClassTotals) => (100 * each.right[who]) / each.queries;

/** A strip for each class. The names are text beside the strips, so that a long one can wrap. */
function lines(all: readonly ClassTotals[]): Content {
  const last = all[0].right.length - 1;
  const values = all.flatMap((each) => [accuracyOf(0)(each), accuracyOf(last)(each)]);
  const domain = [Math.min(...values, 99), Math.max(...values, 1)];
  const { strip, axis } = strips(250, 19, domain);
  const row = (each: ClassTotals): Content => {
    const [before, after] = [accuracyOf(0)(each), accuracyOf(last)(each)];
    const plot = strip(each.right.map((right) => `${points(right / each.queries, 1)}%`).join(', then '), [
      ruleY([0], { strokeOpacity: 0.1 }),
      ruleY([0], { x1: before, x2: after, stroke: INK.baseline }),
      each.right.map((_, who) => dot([[accuracyOf(who)(each), 0]], { r: 4.5 - who, fill: SIDES[who].ink })),
    ]);
    return markup`<span>${path(each.name)}</span>${plot}`;
  };
  return markup`<div class="strips">${all.map(row)}<span></span>${axis('Accuracy, %')}</div>`;
}

function cloud(all: readonly ClassTotals[]): Content {
  const least = Math.min(90, ...all.flatMap((each) => [accuracyOf(0)(each), accuracyOf(1)(each)]));
  const domain = [10 * Math.floor(least / 10), 100];
  const axis = { domain, grid: true, ticks: 5 };
  return chart('Accuracy by class, with the baseline and with the ensemble', {
    width: 400,
    height: 340,
    x: { ...axis, label: 'Baseline accuracy, %' },
    y: { ...axis, label: 'Ensemble accuracy, %' },
    marks: [
      line(domain, { x: Number, y: Number, stroke: INK.baseline, strokeWidth: 1 }),
      dot(all, {
        x: accuracyOf(0),
        y: accuracyOf(1),
        r: 3,
        fillOpacity: 0.6,
        fill: ({ right }: ClassTotals) =>
          [INK.bad, INK.baseline, INK.good][Math.sign(right[1] - right[0]) + 1],
        title: ({ name }: ClassTotals) => inert(name),
      }),
    ],
  });
}

function tally(all: readonly ClassTotals[]): string {
  const [gained, lost] = [1, -1].map(
    (sign) => all.filter(({ right }) => Math.sign(right[1] - right[0]) === sign).length,
  );
  return `Of ${counted(all.length, 'class', 'classes')}, ${gained} gained and ${lost} lost.`;
}
