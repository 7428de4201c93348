// What `evaluate` prints: the verdict, one table, and the next command.
import type { EvaluateOptions, Evaluation } from '@fewfold/app';
import { table } from './table.js';
import {
  COLUMNS,
  count,
  flagsOf,
  indented,
  joined,
  type Lines,
  listSome,
  nextLine,
  paragraphs,
  percent,
  wrap,
} from './text.js';

type Flags = EvaluateOptions & { readonly details?: boolean };

const MOST_CONFUSIONS = 10;
const MOST_NAMES = 5;

export function evaluationLines(evaluation: Evaluation, flags: Flags): Lines {
  const { skipped, report, strangers } = evaluation;
  const showsKeep = flags.details || flags.keep !== undefined || Boolean(strangers);
  return paragraphs([
    wrap(verdictOf(evaluation)),
    accuracyLines(evaluation),
    choiceLines(evaluation, flags.details),
    showsKeep && thresholdLines(evaluation),
    flags.details && details(evaluation),
    skipped.map(({ name, reason }) => wrap(`Skipped ${name}: ${reason}`, COLUMNS, '  ')),
    [
      report && `Wrote ${report}.`,
      !flags.details && 'Add --details to see each class, and what it is confused with.',
      nextLine('predict', ...classifierFlags(evaluation, flags), 'IMAGES'),
    ],
  ]);
}

/** It is about the first scorer, which `predict` would use. The best of several would look better than it is. */
function verdictOf(evaluation: Evaluation): string {
  const { scorers, folds, tested, testedGroups } = evaluation;
  const [[name, { accuracy, interval, balancedAccuracy }]] = Object.entries(scorers);
  const examples = countOf(total(tested), evaluation);
  const [low, high] = interval.map((end) => percent(end, 1));
  const covered = Object.keys(tested).filter((each) => tested[each] > 0);
  const untested = Object.keys(tested).filter((each) => tested[each] === 0);
  const groups = testedGroups === undefined ? '' : ` from ${count(testedGroups, 'group')}`;
  const where = folds > 0 ? `, in ${folds}-fold cross-validation` : ' in the test set';
  const sentences = [
    `The scorer "${name}" is right on ${percent(accuracy, 1)}% of ${examples}${groups}${where} (95% interval: ${low}% to ${high}%).`,
    untested.length > 0 &&
      `That covers only ${covered.length} of the ${covered.length + untested.length} classes (${listSome(covered, MOST_NAMES)}), and not ${listSome(untested, MOST_NAMES)}.`,
    isUnequal(evaluation) &&
      `With each class weighed equally, the balanced accuracy is ${percent(balancedAccuracy, 1)}%.`,
  ];
  return joined(sentences, ' ');
}

function accuracyLines(evaluation: Evaluation): Lines {
  const rows = Object.entries(evaluation.scorers).map(([name, { accuracy, interval, balancedAccuracy }]) => [
    name,
    percent(accuracy, 1),
    interval.map((end) => percent(end, 1)).join(' to '),
    isUnequal(evaluation) ? percent(balancedAccuracy, 1) : undefined,
  ]);
  return table(['Scorer', 'Accuracy, %', '95% interval', 'Balanced accuracy, %'], rows);
}

function details(evaluation: Evaluation): Lines {
  const { classes, test, scorers } = evaluation;
  const results = Object.entries(scorers);
  const recalls = Object.entries(test ?? classes).map(([name, size]) => [
    name,
    `${size}`,
    ...results.map(([, { recall }]) => (recall[name] === null ? '-' : percent(recall[name], 0))),
  ]);
  const confusions = results.flatMap(([name, each]) =>
    each.confusions
      .slice(0, MOST_CONFUSIONS)
      .map(({ actual, predicted, count }) => [name, actual, predicted, `${count}`]),
  );
  const noun = evaluation.boxes ? 'Boxes' : 'Images';
  const choices = results.map(([name, { chosen }]) => chosen && `${name} chose ${countChosen(chosen)}.`);
  return paragraphs([
    table(['Recall, %', noun, ...Object.keys(scorers)], recalls),
    confusions.length > 0
      ? table(['Commonest confusions', 'Class', 'Taken for', noun], confusions, 'lll')
      : 'No image was taken for another class.',
    wrap([supportNote(evaluation), choices]),
  ]);
}

/** What the first scorer chose in fitting, or what each did. */
function choiceLines({ scorers, folds }: Evaluation, ofAll?: boolean): Lines {
  return Object.entries(scorers)
    .slice(0, ofAll ? undefined : 1)
    .map(([name, { choices = [], chosen = [name] }]) => {
      const subject =
        chosen[0] === name ? `${name} chose as follows` : `${name} chose the scorer ${chosen[0]}`;
      const heading = `${folds > 0 ? 'In the first fold, ' : ''}${subject}:`;
      return choices.length > 0 && [heading, choices.map(indented)];
    });
}

function supportNote(evaluation: Evaluation): string {
  const { classes, groups, folds } = evaluation;
  const size = `The support set has ${countOf(total(classes), evaluation)} of ${Object.keys(classes).length} classes.`;
  if (folds === 0 || groups === undefined) return size;
  return groups < total(classes)
    ? `${size} They form ${count(groups, 'group')}${evaluation.testedGroups ? '' : ' of look-alikes'}, and each stays in one fold.`
    : `${size} None are look-alikes.`;
}

function countChosen(chosen: readonly string[]): string {
  if (chosen.length === 1) return chosen[0];
  const times = (name: string): string => count(chosen.filter((each) => each === name).length, 'fold');
  return [...new Set(chosen)].map((name) => `${name} in ${times(name)}`).join(', ');
}

/** For the first scorer, or for all where there are strangers to tell them apart. */
function thresholdLines({ scorers, strangers, folds }: Evaluation): Lines {
  const rows = Object.entries(scorers)
    .slice(0, strangers ? undefined : 1)
    .flatMap(([name, { keep = [] }]) =>
      keep.map(({ keep: share, kept, accuracy, rejected }) => [
        name,
        `${share}`,
        ...[kept, accuracy, rejected].map((each) => (each === null ? '-' : percent(each, 1))),
      ]),
    );
  if (rows.length === 0) return [];
  const header = ['Scorer', '--keep', 'Own images kept, %', 'Accuracy on those, %'];
  if (strangers) header.push('Strangers rejected, %');
  const each = folds > 0 ? 'Each fold was' : 'It was';
  const tested = strangers ? ` ${each} tested on ${count(strangers, 'stranger')}.` : '';
  return [wrap(`With --keep, a scorer can answer "none of these".${tested}`), table(header, rows)];
}

/** Those of the flags that decide what the classifier is. */
function classifierFlags({ scorers }: Evaluation, flags: Flags): string[] {
  const { bundle, config, data, support, unlabelled, pattern, fitSeed, maxPerClass, keep } = flags;
  if (bundle) return flagsOf({ bundle, keep, plugin: flags.pluginModules });
  const scorer = flags.scorer && Object.keys(scorers)[0];
  const kept = { config, data, support, unlabelled, pattern, scorer, fitSeed, maxPerClass, keep };
  return [...flagsOf({ ...kept, plugin: flags.pluginModules }), ...(flags.fast ? ['--fast'] : [])];
}

function isUnequal({ tested }: Evaluation): boolean {
  return new Set(Object.values(tested).filter(Boolean)).size > 1;
}

function total(sizes: Evaluation['classes']): number {
  return Object.values(sizes).reduce((sum, size) => sum + size);
}

function countOf(size: number, { boxes }: Evaluation): string {
  return boxes ? count(size, 'box', 'boxes') : count(size, 'image');
}
