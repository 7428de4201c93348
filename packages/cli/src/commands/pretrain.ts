import type { Pretrained, PretrainOptions } from '@fewfold/app';
import { command, integer, type Subcommand } from '../command.js';
import { duration } from '../terminal/reporter.js';
import { count, flagsOf, type Lines, nextLine, within } from '../terminal/text.js';

export function pretrainCommand(): Subcommand {
  return command('pretrain', 'train a plug-in encoder on the train classes')
    .hides('seed', 'device', 'cache-dir')
    .requiredOption('--out <file>', 'the ONNX file to write')
    .option('--name <name>', "the encoder's name in the configuration (default: the file's)")
    .option('--recipe <name>', 'small, or paper for ResNet-18 (default: small)')
    .option('--epochs <n>', 'passes over the train images (default: by recipe)', integer)
    .option('--size <n>', 'the side of the input in pixels (default: by recipe)', integer)
    .option('--range <black,white>', 'the values in images of over 8 bits, as in 0,4095', (text) =>
      text.split(',').map(Number),
    )
    .option('--way <n>', 'classes per validation episode (default: 5)', integer)
    .option('--force', 'replace the file and its entries')
    .withData()
    .runs((api, options: PretrainOptions) => api.pretrain({ ...options, ...trainingLog() }), resultLines);
}

function trainingLog(): Pick<PretrainOptions, 'onPlan' | 'onEpoch'> {
  const log = (line: string) => process.stderr.write(`${line}\n`);
  let lastEpoch = 0;
  return {
    onPlan({ recipe, size, epochs, images, classes, device, steps, resumedSteps, estimatedSeconds }) {
      lastEpoch = epochs;
      log(
        `Estimated time: ${duration(estimatedSeconds)} on the ${device.toUpperCase()}. If it stops, the same command resumes it.`,
      );
      log(
        `Recipe ${recipe}: ${count(epochs, 'epoch')} over ${count(images, 'image')} of ${classes} classes, at ${size}x${size} pixels.`,
      );
      if (resumedSteps > 0) log(`Resuming after step ${resumedSteps} of ${steps}.`);
    },
    onEpoch({ epoch, loss, validation: val }) {
      const accuracy = val ? `, val ${val.way}-way 1-shot ${within(val.accuracy, val.ci95)}%` : '';
      log(`Epoch ${epoch}/${lastEpoch}: loss ${loss.toFixed(3)}${accuracy}`);
    },
  };
}

function resultLines({ out, config, encoder, scorer }: Pretrained, flags: PretrainOptions): Lines {
  const { config: named, data, way, fitSeed } = flags;
  return [
    `Wrote ${out}, and added the encoder "${encoder}" and the scorer "${scorer}" to ${config}.`,
    nextLine('compare', ...flagsOf({ with: scorer, config: named, data, way, fitSeed })),
  ];
}
