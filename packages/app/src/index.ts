export type {
  Breakdown,
  CheckResult,
  Comparison,
  ComparisonRun,
  Config,
  EnsembleResult,
  ScorerResult,
} from '@fewfold/core';
export * from '@fewfold/core/toolkit';
export { fitGbrff, type GbrffClassifier, type GbrffOptions, loadGbrff } from '@fewfold/gbrff';
export { type AttentionMap, type LimeMap, latexTable, markdownTable } from '@fewfold/report';
export type { Calibration } from '@fewfold/select';
export * from '@fewfold/select/toolkit';
export {
  adaboost,
  extraTrees,
  type ForestOptions,
  mlp,
  mlRandomForest,
  randomForest,
} from '@fewfold/simforest';
export type { TabularMethod } from '@fewfold/tabular';
export { type AddOptions, type AddResult, add } from './add/add.js';
export { type Audit, type AuditOptions, audit } from './audit/audit.js';
export { type BundleOptions, type BundleResult, bundle } from './bundle/bundle.js';
export { type Classifier, loadBundle } from './bundle/load-bundle.js';
export { type CacheOptions, type CacheResult, cache } from './cache/cache.js';
export { type CheckOptions, type CheckReport, check, checkScorer, type ScorerChecks } from './check/check.js';
export type { Classification } from './classifier/support-classifier.js';
export { compare } from './compare/compare.js';
export type { CompareOptions } from './compare/options.js';
export { type EmbedOptions, type EmbedResult, embed } from './embed/embed.js';
export { evaluate } from './evaluate/evaluate.js';
export type { Evaluation } from './evaluate/evaluation.js';
export type { EvaluateOptions } from './evaluate/options.js';
export { type ExplainedScore, type ExplainOptions, type Explanation, explain } from './explain/explain.js';
export {
  type ExportOptions,
  type ExportResult,
  exportBundle,
  exportBundle as export,
} from './export/export.js';
export { type InitOptions, type InitResult, init } from './init/init.js';
export { type LabelOptions, type LabelServer, label, type NextPhotos } from './label/label.js';
export type { CommonOptions } from './options/common.js';
export {
  type Prediction,
  type Predictions,
  type PredictOptions,
  predict,
  predictionsCsv,
} from './predict/predict.js';
export * from './pretrain/pretrain.js';
export { type ScoreOptions, type Scores, score } from './score/score.js';
export { createHandler, type HandlerOptions } from './serve/create-handler.js';
export { type ServeOptions, type Server, serve } from './serve/serve.js';
export { type TabularOptions, type TabularResult, tabular } from './tabular/tabular.js';
