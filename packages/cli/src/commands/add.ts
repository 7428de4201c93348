import type { AddOptions, AddResult } from '@fewfold/app';
import { type Command, InvalidArgumentError } from 'commander';
import { command, decimal, integer, run } from '../command.js';
import { indented, printable } from '../terminal/text.js';

type Flags = Omit<AddOptions, 'model'> & { set?: AddOptions['options'] };

export function addCommand(): Command {
  const add = command('add', 'write an ONNX model into adapters.json', ['seed', 'fit-seed'])
    .argument('<model>', 'the encoder, or a whole-episode graph')
    .requiredOption(
      '--type <type>',
      'protonet, matchingnet, relationnet, feat, deepset, infopatch, episode, simforest, …',
    )
    .option('--name <name>', 'the name of the scorer (default: the type)')
    .option('--head <file>', 'the head of a relationnet, feat, deepset or matchingnet')
    .option('--data <path>', 'the dataset, for a configuration that has none');
  return withEncoder(add)
    .optionsGroup('Options of the scorer:')
    .option('--distance <name>', 'squared-euclidean, euclidean, cosine, dot or projection')
    .option('--temperature <number>', 'divides the scores', decimal)
    .option('--variant <name>', 'for matchingnet: knagg, sha-lab or easyfsl')
    .option('--score-kind <kind>', 'for episode: logits, probabilities or similarities')
    .option('--order <order>', 'for episode: class-major or shot-major')
    .option('--way <n>', 'the way that is baked in', integer)
    .option('--shot <n>', 'the shot that is baked in', integer)
    .option('--total-queries <n>', 'the number of queries that is baked in', integer)
    .option('--set <key=value>', 'any other option, as in --set pool=mean', setting)
    .action((model: string, { set, ...flags }: Flags) =>
      run({ ...flags, model, options: set }, (api, all) => api.add(all), addLines),
    );
}

/** The flags that describe an encoder. */
export function withEncoder(command: Command): Command {
  return command
    .option('--preset <name>', 'the preprocessing of a known repository, such as imagenet')
    .option('--preprocess <json>', 'the preprocessing steps, as in \'{"mean": [0.5], "std": [0.5]}\'', json)
    .option('--output <name>', 'the output to use, or any tensor inside the graph')
    .option('--pool <how>', "for an encoder's tokens or maps: cls, mean or flatten")
    .option('--revision <commit>', 'the revision of an hf: path')
    .option('--force', 'replace entries of the same name');
}

function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('It must be JSON, in single quotes.');
  }
}

function setting(text: string, earlier: object = {}): object {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError('It must be key=value.');
  return { ...earlier, [key]: /^(true$|false$|-?[\d.]+(e-?\d+)?$|[[{"])/.test(value) ? json(value) : value };
}

function addLines({ config, inferred, encoders = {}, scorers = {} }: AddResult): string[] {
  const entries = (kind: string, all: object) =>
    Object.entries(all).map(([name, entry]) => printable(`  ${kind} "${name}": ${JSON.stringify(entry)}`));
  return [
    'About the model:',
    ...inferred.flatMap(indented),
    `Wrote to ${printable(config)}:`,
    ...entries('encoder', encoders),
    ...entries('scorer', scorers),
    printable(`Next: fewfold check ${Object.keys(scorers)[0]}`),
  ];
}
