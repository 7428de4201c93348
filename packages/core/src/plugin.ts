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
  /**
   * It is made for each baseline: `compare --with TYPE` fuses every baseline with `TYPE:BASELINE`, whose option
   * `encoder` is that of the baseline.
   */
  readonly followsScorer?: boolean;
  /** `auto` tries it on each encoder, in this variant. A lower rank is preferred, and entries of `scorers` have 0. */
  readonly auto?: { readonly rank: number; readonly variant?: string };
  /** It learns nothing, so `compare` runs it on each encoder to show what the encoder is worth by itself. */
  readonly control?: boolean;
  /** It is the baseline for an encoder that has no scorer of its own, such as a file of features. */
  readonly standsIn?: boolean;
  /** It averages a feature map over its positions, so `add` and `embed` do the same. */
  readonly averagesMaps?: boolean;
  /** Options that no graph shows and that a default would get wrong with no error, so `add` asks for them. */
  readonly mustBeGiven?: readonly string[];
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

type Create = (context: ScorerContext) => Promise<ScoringModel>;

/** What `NAME:MODIFIER` does to the making of any scorer. It may change the context, and wrap the model. */
export type Modifier = (create: Create) => Create;

export interface Plugin {
  readonly name: string;
  /** Change it when fitted state from an earlier version must not be reused. */
  readonly version?: string;
  /** Scorer types, by the name that `type` gives in adapters.json. */
  readonly scorers?: Readonly<Record<string, ScorerType>>;
  /** Fusion rules, by the name that `--fusion` gives. */
  readonly fusions?: Readonly<Record<string, FusionRule>>;
  /** Modifiers, by the name that follows a scorer's, as in `mine:flip`. */
  readonly modifiers?: Readonly<Record<string, Modifier>>;
}

/** Gives a plug-in its types. Make the result the default export of a module, and list that under `plugins`. */
export function definePlugin(plugin: Plugin): Plugin {
  return plugin;
}
