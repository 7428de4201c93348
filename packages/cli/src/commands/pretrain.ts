import type { PretrainEpoch, Pretrained, PretrainOptions, PretrainPlan } from '@fewfold/app';
import type { Command } from 'commander';
import { command, integer, run, withData } from '../command.js';
import { duration } from '../terminal/reporter.js';
import { count, flagsOf, nextLine, printable, within } from '../terminal/text.js';

export function pretrainCommand(): Command {
  const idle = ['seed', 'device', 'cache-dir'];
  const pretrain = command('pretrain', 'train a plug-in encoder on the train classes', idle)
    .requiredOption('--out <file>', 'the ONNX file to write')
    .option('--name <name>', "the encoder's name in the configuration (default: the file's)")
    .option('--recipe <name>', 'small, or paper for ResNet-18 (default: small)')
    .option('--epochs <n>', 'passes over the train images (default: by recipe)', integer)
    .option('--size <n>', 'the side of the input in pixels (default: by recipe)', integer)
    .option('--range <black,white>', 'the values in images of over 8 bits, as in 0,4095', (text) =>
      text.split(',').map(Number),
    )
    .option('--way <n>', 'classes per validation episode (default: 5)', integer)
    .option('--force', 'replace the file and its entries');
  return withData(pretrain).action(async (flags: PretrainOptions) => {
    let epochs = 0;
    const onPlan = (plan: PretrainPlan) => {
      epochs = plan.epochs;
      process.stderr.write(`${planLines(plan).join('\n')}\n`);
    };
    const onEpoch = (epoch: PretrainEpoch) => process.stderr.write(`${epochLine(epoch, epochs)}\n`);
    await run(
      flags,
      (api, options) => api.pretrain({ ...options, onPlan, onEpoch }),
      (result) => resultLines(result, flags),
    );
  });
}

function planLines(plan: PretrainPlan): string[] {
  const { recipe, size, epochs, images, classes, device, steps, resumedSteps, estimatedSeconds } = plan;
  return [
    `Estimated time: ${duration(estimatedSeconds)} on the ${device.toUpperCase()}. If it stops, the same command resumes it.`,
    `Recipe ${recipe}: ${count(epochs, 'epoch')} over ${count(images, 'image')} of ${classes} classes, at ${size}x${size} pixels.`,
    ...(resumedSteps > 0 ? [`Resuming after step ${resumedSteps} of ${steps}.`] : []),
  ];
}

function epochLine({ epoch, loss, validation: val }: PretrainEpoch, epochs: number): string {
  const accuracy = val ? `, val ${val.way}-way 1-shot ${within(val.accuracy, val.ci95)}%` : '';
  return `Epoch ${epoch}/${epochs}: loss ${loss.toFixed(3)}${accuracy}`;
}

function resultLines({ out, config, encoder, scorer }: Pretrained, flags: PretrainOptions): string[] {
  const { config: named, data, way, fitSeed } = flags;
  const kept = flagsOf({ with: scorer, config: named, data, way, fitSeed });
  return [
    printable(`Wrote ${out}, and added the encoder "${encoder}" and the scorer "${scorer}" to ${config}.`),
    nextLine('compare', ...kept),
  ];
}
