// All that a scorer may import. The built-in ones import nothing else of core, and `fewfold` exports every name
// here, so a name that is added must be kept for good.
export { type Preprocess, preprocessSchema } from './config/preprocess.js';
export type { View } from './config/views.js';
export {
  type Encoder,
  type EncoderChanges,
  type Graph,
  type Layer,
  type LayerReading,
  type Progress,
  type Reporter,
  type ScorerContext,
  silentReporter,
  type Tensor,
  type TensorInfo,
} from './context.js';
export type {
  ImageClass,
  ImageRef,
  ScoreKind,
  ScoringModel,
  Split,
  SupportSet,
  Task,
  TaskClassifier,
  Traits,
} from './contracts.js';
export type { Episode } from './episodes/episodes.js';
export { scoreByPrototypes } from './episodes/prototypes.js';
export { scoreTask } from './episodes/score-episodes.js';
export { InputError, UnsupportedTaskError, unknownName } from './errors.js';
export { logitsInGraph, logitsOf } from './fusion/fusion.js';
export type { GraphValue, GraphWriter } from './graph-writer.js';
export { argmax, type Matrix, matrix, rowsOf, softmaxRows, stack, type Vector } from './numeric/matrix.js';
export { createRandom, type Random } from './numeric/random.js';
export { DISTANCES, type Distance, type SimilarityOptions, similarity } from './numeric/similarity.js';
export { byClass, classMeans, meanOf, sumOf, unit } from './numeric/vectors.js';
export type { BinaryClassifier, BinaryLearner, FitSettings } from './pairs/binary-classifier.js';
export { differences, type PairList } from './pairs/pair-list.js';
export { type PairOptions, pairOptions, tunedPairOptions } from './pairs/pair-options.js';
export { createPairScorer } from './pairs/pair-scorer.js';
export {
  definePlugin,
  type FusionRule,
  type MemberScores,
  type Modifier,
  type Plugin,
  type ScorerType,
  type ValidationEpisode,
} from './plugin.js';
export { type Format, pack, unpack } from './system/pack.js';
export { loadWasm } from './system/wasm.js';
export { answerCalls, chunks, inLanes, threadOf } from './system/workers.js';
export { trainMean } from './train-mean.js';
