import { dot, ruleY } from '@observablehq/plot';
import type { ClassTotals } from '../evidence/class-tally.js';
import { type Content, markup } from '../markup.js';
import { change, counted, inert, points } from '../text.js';
import { diagonalChart, strips } from './charts.js';
import { INK, lead, legend, note, panels, path, type Row, type Subject, sidesOf, table } from './parts.js';
import type { Thumbnails } from './thumbnails.js';

/** Up to this many classes each get a line of the plot. More become a cloud. */
const MOST_LINES = 30;
const MOST_PAIRS = 8;
/** On the whole page, to bound its size. */
const MOST_CLASSES = 5000;

export function classes(subjects: readonly Subject[], thumbnails: Thumbnails): Content {
  const most = Math.floor(MOST_CLASSES / subjects.length);
  return [
    lead`Accuracy on the queries of each test class, in per cent, and the pairs that were taken for each
      other most.`,
    panels(subjects, (subject) => panel(subject, most, thumbnails)),
  ];
}

function panel(subject: Subject, most: number, thumbnails: Thumbnails): Content {
  const all = subject.study.classes.classes;
  const part = all.length > most ? `The hardest ${most} of` : 'All';
  return markup`<div class="columns">
      <div>
        <h4>Accuracy by class</h4>
        ${all.length <= MOST_LINES ? lines(all) : hardest(all, most)}
      </div>
      <div class="${all.some(({ name }) => name.length > 10) && 'long'}">
        <h4>Most confused pairs <small>mistakes, counted</small></h4>
        ${confusions(subject, thumbnails)}
      </div>
    </div>
    <details>
      <summary>${part} ${counted(all.length, 'class', 'classes')}, as a table</summary>
      ${table(all.slice(0, most).map(rowOf))}
    </details>`;
}

/** A column for each answerer. */
function bySide(cells: readonly Content[]): Row {
  return Object.fromEntries(sidesOf(cells.length > 1).map(({ label }, who) => [label, cells[who]]));
}

function rowOf({ name, queries, right }: ClassTotals): Row {
  const accuracies = right.map((count) => points(count / queries, 1));
  const row = { Class: path(name), Queries: queries, ...bySide(accuracies) };
  if (right.length === 1) return row;
  const gain = change((right[1] - right[0]) / queries, 1);
  const outcome = ['harms', '', 'helps'][Math.sign(Number(gain)) + 1];
  return { ...row, Change: markup`<span class="${outcome}">${gain}</span>` };
}

function confusions({ study, episodes }: Subject, thumbnails: Thumbnails): Content {
  const named = ({ name, image }: ClassTotals) =>
    markup`<span class="named">${thumbnails.show(image)}<span>${path(name)}</span></span>`;
  const rows = study.classes.mostConfused(MOST_PAIRS, episodes).map(({ classes, queries, mistakes }) => ({
    Pair: classes.map(named),
    Queries: queries,
    ...bySide(mistakes),
  }));
  if (rows.length === 0) return note`No query was answered wrongly.`;
  return [
    table(rows),
    note`The queries of either class in episodes that held both, and how many of them were given to the other.`,
  ];
}

/** In per cent, for each answerer. */
const accuraciesOf = ({ right, queries }: ClassTotals) => right.map((count) => (100 * count) / queries);

/** A strip for each class. The names are text beside the strips, so that a long one can wrap. */
function lines(all: readonly ClassTotals[]): Content {
  const sides = sidesOf(all[0].right.length > 1);
  const values = all.flatMap(accuraciesOf);
  const { strip, axis } = strips(250, 19, [Math.min(...values, 99), Math.max(...values, 1)]);
  const row = (each: ClassTotals): Content => {
    const accuracies = accuraciesOf(each);
    const plot = strip(accuracies.map((accuracy) => `${accuracy.toFixed(1)}%`).join(', then '), [
      ruleY([0], { strokeOpacity: 0.1 }),
      ruleY([0], { x1: accuracies[0], x2: accuracies.at(-1), stroke: INK.baseline }),
      accuracies.map((accuracy, who) => dot([[accuracy, 0]], { r: 4.5 - who, fill: sides[who].ink })),
    ]);
    return markup`<span>${path(each.name)}</span>${plot}`;
  };
  return [
    sides.length > 1 && legend(sides),
    markup`<div class="strips">${all.map(row)}<span></span>${axis('Accuracy, %')}</div>`,
  ];
}

/** The hardest classes, below a cloud of `most` dots at most where there is an ensemble. */
function hardest(all: readonly ClassTotals[], most: number): Content {
  const list = (count: number) => markup`<h4>The hardest</h4>${table(all.slice(0, count).map(rowOf))}`;
  if (all[0].right.length === 1) return list(15);
  const stride = Math.ceil(all.length / most);
  const drawn = all.filter((_, i) => i % stride === 0);
  const signOf = ({ right }: ClassTotals) => Math.sign(right[1] - right[0]);
  const dots = dot(drawn.map(accuraciesOf), {
    fillOpacity: 0.6,
    fill: drawn.map((each) => [INK.bad, INK.baseline, INK.good][signOf(each) + 1]),
    title: drawn.map(({ name }) => inert(name)),
  });
  const least = 10 * Math.floor(Math.min(90, ...drawn.flatMap(accuraciesOf)) / 10);
  const [gained, lost] = [1, -1].map((sign) => all.filter((each) => signOf(each) === sign).length);
  return [
    diagonalChart('Ensemble accuracy', 'Baseline accuracy', least, {
      width: 400,
      height: 340,
      marks: [dots],
    }),
    note`${stride > 1 ? `One class in ${stride} is drawn.` : 'A dot is a class.'} Those above the line
      gained. Of ${counted(all.length, 'class', 'classes')}, ${gained} gained and ${lost} lost.`,
    list(5),
  ];
}
