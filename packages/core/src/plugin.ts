import type { ScorerContext } from './context.js';
import type { ScoreKind, ScoringModel } from './contracts.js';
import type { GraphValue, GraphWriter } from './graph-writer.js';
import type { Matrix } from './numeric/matrix.js';

/** The JSON Schema (draft 7) of a scorer's options. Defaults are filled in, and unknown keys are errors. */
export interface OptionsSchema {
  readonly type?: 'object';
  readonly properties?: Readonly<Record<string, object>>;
  readonly required?: readonly string[];
  readonly [keyword: string]: unknown;
}

// biome-ignore lint/suspicious/noExplicitAny: options are typed by their author, and checked by their schema
export interface ScorerType<Options = any> {
  /** A `baseline` is a model to be improved; a `plugin` is offered as the improvement. */
  readonly role: 'baseline' | 'plugin';
  readonly options: OptionsSchema;
  /** Its short name is `TYPE:SCORER`, for that scorer's encoder, and not `TYPE:ENCODER`. */
  readonly followsScorer?: boolean;
  /** Named changes to the options. The scorer `NAME:VARIANT` has them, and `--with auto` tries them. */
  readonly variants?: Readonly<Record<string, Partial<Options>>>;
  create(options: Options, context: ScorerContext): ScoringModel | Promise<ScoringModel>;
}

/** One member's scores on one episode. */
export interface MemberScores<Scores = Matrix> {
  readonly kind: ScoreKind;
  readonly scores: Scores;
}

/** Every member's scores on one validation episode, and the true class of each query. */
export interface ValidationEpisode {
  readonly members: readonly MemberScores[];
  readonly labels: readonly number[];
}

/** Turns the members' scores into one matrix of probabilities. The baseline is the first member. */
export interface FusionRule {
  /** Learns the parameters of `fuse`. A rule that has this needs `val` classes. */
  fit?(episodes: readonly ValidationEpisode[]): number[];
  fuse(members: readonly MemberScores[], parameters: readonly number[]): Matrix;
  /** Writes `fuse` as ONNX operators. Without it, an ensemble under this rule cannot be exported. */
  toGraph?(
    graph: GraphWriter,
    members: readonly MemberScores<GraphValue>[],
    parameters: readonly number[],
  ): GraphValue;
}

export interface Plugin {
  readonly name: string;
  /** Change it when fitted state from an earlier version must not be reused. */
  readonly version?: string;
  /** Scorer types, by the name that `type` gives in adapters.json. */
  readonly scorers?: Readonly<Record<string, ScorerType>>;
  /** Fusion rules, by the name that `--fusion` gives. */
  readonly fusions?: Readonly<Record<string, FusionRule>>;
}

/** Gives a plug-in its types. Make the result the default export of a module, and list that under `plugins`. */
export function definePlugin(plugin: Plugin): Plugin {
  return plugin;
}
