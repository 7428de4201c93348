import type { Reporter } from '../context.js';
import type { GraphValue, GraphWriter } from '../graph-writer.js';
import type { Matrix } from '../numeric/matrix.js';
import type { PairList } from './pair-list.js';

export interface FitSettings extends Reporter {
  readonly seed: number;
  /** No result may depend on it. */
  readonly threads: number;
}

/** Fits one kind of two-class classifier, with its options already chosen. */
export interface BinaryLearner {
  /** `labels` holds 0 or 1 for each row. Returns the model as versioned bytes. */
  fit(rows: Matrix, labels: Uint8Array, settings: FitSettings): Promise<Uint8Array>;
  load(model: Uint8Array, threads: number): Promise<BinaryClassifier>;
}

export interface BinaryClassifier {
  /** The probability of class 1 for each row. A row's value does not depend on the other rows. */
  predict(rows: Matrix): Promise<Float32Array>;
  /** A fast path that must equal `predict(differences(pairs))`. */
  predictPairs?(pairs: PairList): Promise<Float32Array>;
  /** Writes `predict` as ONNX operators: [rows, features] → [rows, 1]. Without it, it cannot be exported. */
  toGraph?(graph: GraphWriter, rows: GraphValue): GraphValue;
}
