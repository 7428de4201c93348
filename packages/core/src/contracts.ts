import type { GraphValue, GraphWriter } from './graph-writer.js';
import type { ImageRef } from './models.js';
import type { Matrix } from './numeric/matrix.js';

export type { ImageRef };

export interface ImageClass {
  readonly name: string;
  readonly images: readonly ImageRef[];
}

/** The classes of one part of a dataset, sorted by name. */
export type Split = readonly ImageClass[];

/** The labelled examples of one task, class by class. Classes may have unequal shots. */
export interface SupportSet {
  readonly way: number;
  readonly images: readonly ImageRef[];
  /** The class of each image, from 0 to `way - 1`. */
  readonly labels: readonly number[];
}

/** All that a scorer sees of an episode. */
export interface Task {
  readonly support: SupportSet;
  readonly queries: readonly ImageRef[];
}

/** Classes per episode, and support and query images per class. */
export interface TaskShape {
  readonly way: number;
  readonly shot: number;
  readonly query: number;
  /** Where set, the way × query queries are shared out among the classes by a Dirichlet draw of this concentration. */
  readonly dirichlet?: number;
  /** How many episodes of `val` everything is fitted on, where the user has said so. */
  readonly validationEpisodes?: number;
}

/** `similarities` are independent values in [0, 1], such as RelationNet's sigmoids or a forest's vote share. */
export type ScoreKind = 'logits' | 'probabilities' | 'similarities';

/** How a scorer departs from the ordinary. Every trait is off unless it is named. */
export interface Traits {
  /** A query's score depends on the other queries, so they are never merged or split. */
  readonly transductive?: boolean;
  /** Scores depend on the order of the support images. */
  readonly orderSensitive?: boolean;
  /** Every class needs the same number of support images. */
  readonly equalShots?: boolean;
  /** The only way that the scorer can run. */
  readonly way?: number;
  /** The only shot that the scorer can run. */
  readonly shot?: number;
  /** The only number of queries per episode that the scorer can run. */
  readonly totalQueries?: number;
}

export interface ScoringModel {
  /** What a score means, so that fusion never applies softmax twice. */
  readonly scoreKind: ScoreKind;
  readonly traits?: Traits;
  /** What it chose in fitting, in plain sentences. `compare` prints them. */
  readonly choices?: readonly string[];
  /** Learns the classes of one task. Leaves the model unchanged. */
  adapt(support: SupportSet): Promise<TaskClassifier>;
  /** A fast path over a bounded block of tasks. It must equal `adapt` and `score` on each. */
  scoreTasks?(tasks: readonly Task[]): Promise<Matrix[]>;
}

export interface TaskClassifier {
  /** One row per query and one column per class. Higher is better. */
  score(queries: readonly ImageRef[]): Promise<Matrix>;
  /** Writes `score` as ONNX operators, and gives [images, way]. Without it, the scorer cannot be exported. */
  toGraph?(graph: GraphWriter): GraphValue | Promise<GraphValue>;
}
