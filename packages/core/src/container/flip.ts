import { scoreTasks } from '../episodes/score-episodes.js';
import type { Modifier } from '../plugin.js';

/** Averages each embedding with that of the mirror image, in the scorer and in those that it uses. */
export const flip: Modifier = (create) => async (context) => {
  let tookEffect = false;
  const model = await create({
    ...context,
    encoder(name, changes) {
      tookEffect = true;
      return context.encoder(name, { ...changes, flip: true });
    },
    scorer(name) {
      tookEffect = true;
      return context.scorer(name.split(':').includes('flip') ? name : `${name}:flip`);
    },
  });
  if (tookEffect || typeof model?.adapt !== 'function') return model;
  // A scorer may wait for its first task to open an encoder.
  const warnIfIdle = <T>(result: T): T => {
    if (!tookEffect) context.warn('":flip" has no effect, because it takes no embeddings from an encoder.');
    return result;
  };
  const { scoreKind, traits, choices } = model;
  return {
    scoreKind,
    traits,
    choices,
    async adapt(support) {
      const classifier = await model.adapt(support);
      return {
        score: async (queries) => warnIfIdle(await classifier.score(queries)),
        toGraph: classifier.toGraph?.bind(classifier),
      };
    },
    scoreTasks: async (tasks) => warnIfIdle(await scoreTasks(model, tasks)),
  };
};
