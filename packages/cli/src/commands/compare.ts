import type * as Api from '@fewfold/app';
import { InvalidArgumentError } from 'commander';
import { asJson, command, decimal, EXIT, integer, integers, names, type Subcommand } from '../command.js';
import { comparisonLines, nextLines } from '../terminal/comparison.js';
import { type Lines, paragraphs } from '../terminal/text.js';

/** A table's flag with no file is `true`, and prints it. */
interface Flags extends Omit<Api.CompareOptions, 'markdown' | 'latex'> {
  readonly markdown?: string | true;
  readonly latex?: string | true;
}

export function compareCommand(): Subcommand {
  const compare: Subcommand = command('compare', 'measure whether plug-ins improve a few-shot model')
    .with(comparisonFlags)
    .option('--features <path>', 'stored embeddings to use in place of images and a model')
    .option('--save-as <name>', 'write the measured ensemble into the configuration')
    .option('--force', 'let --save-as replace an entry')
    .runs(
      runCompare,
      renderer((result) => nextLines(result, compare.parent?.args.slice(1) ?? [])),
      conclude,
    );
  return compare;
}

/** `example` is the configuration that ships with fewfold. */
export function demoCommand(example: string): Subcommand {
  const runDemo: typeof runCompare = (api, flags, json) => {
    const { config, markdown, latex, report, perQuery, minGain, sweep } = flags;
    // One plug-in makes a table that fits a screen. A document, a gate or a sweep gets all of the example's.
    const isPlain = [config, json, markdown, latex, report, perQuery, minGain, sweep].every(
      (flag) => flag === undefined,
    );
    return runCompare(api, { config: example, ...(isPlain && { with: 'simforest' }), ...flags }, json);
  };
  const render = renderer(() => [
    'Try "fewfold demo" with --details, --with self or --shot 1,5. Then bring a model of your own.',
    'Next: fewfold add MODEL.onnx --type protonet --preset imagenet --data FOLDER',
  ]);
  return command('demo', 'run compare on the embedded example')
    .with(comparisonFlags)
    .runs(runDemo, render, conclude);
}

function comparisonFlags(command: Subcommand): Subcommand {
  return command
    .option('--baseline <names>', 'the models to improve (default: all that can run)', names)
    .option(
      '--with <names>',
      'plug-ins to combine with each baseline; auto chooses them on val (default: all that can run, or else self)',
      names,
    )
    .option('--fusion <rules>', "mean, calibrated, or a plug-in's rule (default: the first two)", names)
    .option(
      '--target <name=path>',
      'test on this dataset in place of the test split; repeat it for several',
      target,
    )
    .option('--protocol <name>', 'meta-dataset: tasks of unequal way and shot, pooled into one figure')
    .option('--way <n>', 'classes per episode, or all (default: 5)', way)
    .option('--shot <list>', 'support images per class, as in 1,5 (default: 1)', integers)
    .option('--query <n>', 'queries per class (default: 15)', integer)
    .option('--dirichlet <a>', 'unbalanced queries, in shares drawn from Dirichlet(a)', decimal)
    .option('--transductive', 'let self and auto refine their scores over the batch of queries')
    .option('--each', 'also combine the baseline with one plug-in at a time')
    .option('--sweep <scorer.option=values>', 'try several values, as in simforest.trees=50,200', sweep)
    .option('--fit-seeds <list>', 'give the mean and spread over several fit seeds', integers)
    .option('--episodes <n>', 'test episodes (default: 1000)', integer)
    .option('--validation-episodes <n>', 'episodes of val to fit weights on (default: 100 to 1000)', integer)
    .option('--episodes-file <file>', 'use frozen episodes')
    .option('--save-episodes <file>', 'write the episodes')
    .option('--details', 'print every table: the controls, both intervals, and where each gain comes from')
    .option('--report <file>', 'write a self-contained HTML report')
    .option('--markdown [file]', 'write the table as Markdown, or print it')
    .option('--latex [file]', 'write the table as LaTeX, or print it')
    .option('--latex-label <label>', 'the label of that table (default: tab:fewfold)')
    .option('--display-name <scorer=text>', 'what Markdown and LaTeX call a scorer', displayName)
    .option('--per-query <file>', 'write every answer to every query as CSV')
    .option(
      '--min-gain <fraction>',
      'exit with status 3 unless the interval of every gain starts at or above it',
      decimal,
    )
    .withData();
}

function way(text: string): number | 'all' {
  if (text === 'all') return text;
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError('It must be a whole number, or "all".');
  return Number(text);
}

function target(text: string, earlier: object = {}): object {
  const [name, path] = assignment(text, 'blood=data/blood');
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`Another target is called "${name}".`);
  return { ...earlier, [name]: path };
}

function sweep(text: string, earlier: object = {}): object {
  const [key, list] = assignment(text, 'simforest.trees=50,200');
  const values = asJson(`[${list}]`) ?? list.split(',').map((value) => asJson(value) ?? value.trim());
  return { ...earlier, [key]: values };
}

function displayName(text: string, earlier: object = {}): object {
  const [scorer, name] = assignment(text, 'protonet=ProtoNet');
  return { ...earlier, [scorer]: name };
}

function assignment(text: string, example: string): [string, string] {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError(`It must be a name, "=" and a value, as in ${example}.`);
  return [key, value];
}

function runCompare(api: typeof Api, flags: Flags, json?: boolean): Promise<Api.Comparison> {
  const printed = (['markdown', 'latex'] as const).find((format) => flags[format] === true);
  if (json && printed)
    throw new api.InputError(
      `--json and --${printed} would both print to standard output. Give --${printed} a file.`,
    );
  const fileOf = (flag?: string | true) => (flag === true ? undefined : flag);
  return api.compare({
    ...flags,
    // The library warns of it, which is right where the terminal's tables are not printed.
    details: json || printed || flags.sweep || flags.fitSeeds ? flags.details : undefined,
    latexLabel: flags.latex === true ? undefined : flags.latexLabel,
    markdown: fileOf(flags.markdown),
    latex: fileOf(flags.latex),
  });
}

/** Prints the documents that were given no file. Without any, it prints the terminal's tables and then `next`. */
function renderer(next: (result: Api.Comparison) => Lines) {
  return (result: Api.Comparison, flags: Flags, api: typeof Api): Lines | string => {
    const documents = [];
    if (flags.markdown === true) documents.push(api.markdownTable(result).trimEnd());
    if (flags.latex === true) documents.push(api.latexTable(result, { label: flags.latexLabel }).trimEnd());
    if (documents.length > 0) return documents.join('\n\n');
    const written = flags.report && `Wrote ${flags.report}.`;
    return paragraphs([comparisonLines(result, flags.details), written, next(result)]);
  };
}

function conclude({ gate, runs }: Api.Comparison): void {
  if (!gate || gate.passed) return;
  const over = runs[0].target === undefined ? 'classes' : 'episodes';
  process.stderr.write(
    `gate failed: --min-gain needs an ensemble, and every gain's interval over ${over} to start at or above ${gate.minGain}.\n`,
  );
  process.exitCode = EXIT.gate;
}
