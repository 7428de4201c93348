import { bytesOfModel, loadable, type ModelFile, type OnnxEncoder } from '@fewfold/vision';
import type { SupportClassifier } from '../classifier/support-classifier.js';
import { imagesIn } from '../workspace/data.js';
import { VERSION } from '../workspace/version.js';
import type { Format2 } from './format.js';
import { storeSupport } from './support.js';

/** All that a classifier has used, so that it can be made again with nothing else at hand. */
export async function contentsOf(classifier: SupportClassifier): Promise<Format2> {
  const { scorers, scorer, models, fitted, calibration, knownScores, isTrainSet } = classifier.parts;
  const support = imagesIn(classifier.classes);
  // A plug-in may open a graph, or fit, only when it first scores.
  const queries = scorer.model.traits?.totalQueries ?? 2;
  await classifier.classify(Array.from({ length: queries }, (_, i) => support[i % support.length]));

  const family = await scorer.family();
  // Fitting may have tried encoders that scoring does not use.
  const used = ((await scorer.encoders()) as OnnxEncoder[]).flatMap(({ runs }) => runs);
  const encoders = (await models.openedEncoders()).filter(({ runs }) =>
    runs.every((run) => used.includes(run)),
  );
  const inputs = family.flatMap(({ trace }) => trace.inputs);
  const graphs = inputs.filter(({ kind }) => kind === 'graph').map(({ name }) => name);
  const providers = new Set(family.flatMap(({ providers }) => providers).filter(({ builtIn }) => !builtIn));
  return {
    madeBy: VERSION,
    recipes: family.map(({ name, type, role, options, modifiers }) => ({
      name,
      type,
      role,
      options,
      flip: modifiers.includes('flip'),
      ...(modifiers.some((each) => each !== 'flip') && { modifiers }),
    })),
    encoders: Object.fromEntries(
      Object.entries(scorers.host.config.encoders ?? {}).filter(([name]) =>
        encoders.some((each) => each.name === name),
      ),
    ),
    plugins: [...providers].map(({ plugin: { name, version } }) => ({ name, version })),
    models: (await models.openedFiles()).map(({ file, ...asked }) => ({
      ...asked,
      ...bytesOfModel(graphs.includes(asked.path) ? file : trimmed(file, encoders)),
    })),
    fitted: [...fitted],
    inspections: [...models.inspections],
    task: scorers.host.task,
    fitSeed: scorers.host.fitSeed,
    calibration,
    support: {
      ...(await storeSupport(classifier.classes, encoders, models.plansFor(support))),
      knownScores,
      isTrainSet,
    },
  };
}

/** Without the layers that come after all that its encoders read. */
function trimmed(file: ModelFile, encoders: readonly OnnxEncoder[]): ModelFile {
  const cuts = encoders.filter((each) => each.file === file).map(({ inspection }) => inspection.cut);
  const outputs = [...new Set(cuts.flatMap((cut) => cut ?? []))];
  return cuts.length > 0 && cuts.every((cut) => cut) ? loadable({ ...file, outputs }) : file;
}
