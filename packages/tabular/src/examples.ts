import { InputError, type Reporter } from '@fewfold/core';
import { type Examples, examplesOf } from '@fewfold/gbrff';
import { readTable, type Table, type TableLayout } from './table.js';

/** One to test on, and two so that every fold of a grid search has the class. */
const FEWEST_ROWS = 3;

interface LabelledTable {
  readonly examples: Examples;
  /** The number of rows of each class. */
  readonly classes: Readonly<Record<string, number>>;
}

export async function loadExamples(
  path: string,
  layout: TableLayout,
  reporter: Reporter,
): Promise<LabelledTable> {
  try {
    const table = await readTable(path, layout, (message) => reporter.warn(message));
    return {
      classes: countClasses(table, layout.label, reporter),
      examples: examplesOf(table.features, table.labels),
    };
  } catch (cause) {
    throw cause instanceof InputError ? new InputError(`${path}: ${cause.message}`, { cause }) : cause;
  }
}

function countClasses(
  { labels, rowNumbers }: Table,
  column: string,
  reporter: Reporter,
): Record<string, number> {
  const counts = new Map<string, number>();
  for (const label of labels.toSorted()) counts.set(label, (counts.get(label) ?? 0) + 1);
  const spellings = new Map<string | number, string>();
  for (const [label, count] of counts) {
    const name = JSON.stringify(label);
    if (count < FEWEST_ROWS) {
      throw new InputError(
        `row ${rowNumbers[labels.indexOf(label)]}: class ${name} has only ${count} of the ${FEWEST_ROWS} rows it needs. ` +
          `Correct it, or check that column "${column}" holds classes: it has ${counts.size} different values.`,
      );
    }
    const meaning = Number.isNaN(Number(label)) ? label.toLowerCase() : Number(label);
    if (spellings.has(meaning)) reporter.warn(`${spellings.get(meaning)} and ${name} count as two classes.`);
    spellings.set(meaning, name);
  }
  return Object.fromEntries(counts);
}
