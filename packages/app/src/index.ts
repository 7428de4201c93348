export type { Calibration, CheckResult } from '@fewfold/core';
export {
  type BinaryClassifier,
  type BinaryLearner,
  type Breakdown,
  type Comparison,
  type ComparisonRun,
  type Config,
  classMeans,
  type Distance,
  definePlugin,
  type Encoder,
  type EnsembleResult,
  type FusionRule,
  type Graph,
  type ImageClass,
  type ImageRef,
  InputError,
  type Matrix,
  type MemberScores,
  matrix,
  type Plugin,
  type Preprocess,
  type Progress,
  type Random,
  type Reporter,
  rowsOf,
  type ScoreKind,
  type ScorerContext,
  type ScorerResult,
  type ScorerType,
  type ScoringModel,
  type Split,
  type SupportSet,
  silentReporter,
  similarity,
  type Task,
  type TaskClassifier,
  type Tensor,
  type TensorInfo,
  type Traits,
  UnsupportedTaskError,
  type ValidationEpisode,
  type Vector,
} from '@fewfold/core';
export { fitGbrff, type GbrffClassifier, type GbrffOptions, loadGbrff } from '@fewfold/gbrff';
export { type AttentionMap, type LimeMap, latexTable, markdownTable } from '@fewfold/report';
export {
  adaboost,
  extraTrees,
  type ForestOptions,
  mlp,
  mlRandomForest,
  randomForest,
} from '@fewfold/simforest';
export type { TabularMethod } from '@fewfold/tabular';
export { type AddOptions, type AddResult, add } from './add.js';
export { type BundleOptions, type BundleResult, bundle, type Classifier, loadBundle } from './bundle.js';
export { type CacheOptions, type CacheResult, cache } from './cache.js';
export { type CheckOptions, type CheckReport, check, checkScorer, type ScorerChecks } from './check/check.js';
export type { Classification } from './classify/support-classifier.js';
export { type CompareOptions, compare } from './compare/compare.js';
export { type EmbedOptions, type EmbedResult, embed } from './embed.js';
export { type EvaluateOptions, type Evaluation, evaluate } from './evaluate.js';
export { type ExplainedScore, type ExplainOptions, type Explanation, explain } from './explain.js';
export { type InitOptions, type InitResult, init } from './init.js';
export {
  type Prediction,
  type Predictions,
  type PredictOptions,
  predict,
  predictionsCsv,
} from './predict.js';
export {
  type PretrainEpoch,
  type Pretrained,
  type PretrainOptions,
  type PretrainPlan,
  pretrain,
} from './pretrain.js';
export { type ScoreOptions, type Scores, score } from './score.js';
export { type TabularOptions, type TabularResult, tabular } from './tabular.js';
export type { CommonOptions } from './workspace/options.js';
