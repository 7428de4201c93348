import { byClass, type Random, rowsOf, stack } from '@fewfold/core/toolkit';
import type { Examples } from './inputs.js';

/** Examples to fit on, and examples to score on. */
export type Parts = readonly [Examples, Examples];

/** Holds out `share` of each class at random, but leaves every class two rows to fit on. */
export function holdOut(examples: Examples, share: number, random: Random): Parts {
  const held = shuffledClasses(examples, random).flatMap((members) =>
    members.slice(0, Math.max(0, Math.min(Math.round(share * members.length), members.length - 2))),
  );
  return partition(examples, new Set(held));
}

/** Stratified cross-validation: each class is dealt out to the folds in turn, and each fold is held out once. */
export function* crossValidation(examples: Examples, folds: number, random: Random): Generator<Parts> {
  const deck = shuffledClasses(examples, random).flat();
  for (let fold = 0; fold < folds; fold++) {
    yield partition(examples, new Set(deck.filter((_, place) => place % folds === fold)));
  }
}

function shuffledClasses({ labels, classes }: Examples, random: Random): number[][] {
  const members = byClass([...labels.keys()], { labels, way: classes.length });
  return members.map((rows) => random.shuffle(rows));
}

function partition({ rows, labels, classes }: Examples, held: ReadonlySet<number>): Parts {
  const vectors = rowsOf(rows);
  const part = (isHeld: boolean): Examples => {
    const belongs = (_: unknown, row: number) => held.has(row) === isHeld;
    return { rows: stack(vectors.filter(belongs), rows.cols), labels: labels.filter(belongs), classes };
  };
  return [part(false), part(true)];
}
