import type { AddOptions, AddResult } from '@fewfold/app';
import { InvalidArgumentError } from 'commander';
import { asJson, command, decimal, integer, type Subcommand } from '../command.js';
import { indented, type Lines } from '../terminal/text.js';

export function addCommand(): Subcommand {
  return command('add', 'write an ONNX model into adapters.json')
    .hides('seed', 'fit-seed')
    .argument('<model>', 'the encoder, or a whole-episode graph')
    .requiredOption(
      '--type <type>',
      'protonet, matchingnet, relationnet, feat, deepset, infopatch, episode, simforest, …',
    )
    .option('--name <name>', 'the name of the scorer (default: the type)')
    .option('--head <file>', 'the head of a relationnet, feat, deepset or matchingnet')
    .option('--data <path>', 'the dataset, for a configuration that has none')
    .with(encoderFlags)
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
    .runs((api, options: AddOptions) => api.add(options), addLines);
}

/** The flags that describe an encoder. */
export function encoderFlags(command: Subcommand): Subcommand {
  return command
    .option('--preset <name>', 'the preprocessing of a known repository, such as imagenet')
    .option('--preprocess <json>', 'the preprocessing steps, as in \'{"mean": [0.5], "std": [0.5]}\'', json)
    .option('--output <name>', 'the output to use, or any tensor inside the graph')
    .option('--pool <how>', "for an encoder's tokens or maps: cls, mean or flatten")
    .option('--revision <commit>', 'the revision of an hf: path')
    .option('--force', 'replace entries of the same name');
}

function json(text: string): unknown {
  const value = asJson(text);
  if (value === undefined) throw new InvalidArgumentError('It must be JSON, in single quotes.');
  return value;
}

function setting(text: string, earlier: object = {}): object {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError('It must be key=value.');
  return { ...earlier, [key]: /^(true$|false$|-?[\d.]+(e-?\d+)?$|[[{"])/.test(value) ? json(value) : value };
}

function addLines({ config, inferred, encoders = {}, scorers = {} }: AddResult): Lines {
  const entries = (kind: string, all: object) =>
    Object.entries(all).map(([name, entry]) => `  ${kind} "${name}": ${JSON.stringify(entry)}`);
  return [
    'About the model:',
    inferred.map(indented),
    `Wrote to ${config}:`,
    entries('encoder', encoders),
    entries('scorer', scorers),
    `Next: fewfold check ${Object.keys(scorers)[0]}`,
  ];
}
