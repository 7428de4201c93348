import type { Recipe } from '../config/scorer-names.js';
import type { Encoder } from '../context.js';
import type { ImageRef, ScoringModel } from '../contracts.js';
import { attributeErrors, type ErrorSource } from './attribute-errors.js';
import type { Trace } from './fitted-state.js';
import type { HostedEncoder } from './host.js';
import type { Provider } from './registry.js';

/** A fusion rule with its parameters fitted. */
export interface Fusion {
  readonly name: string;
  readonly parameters: readonly number[];
}

/** A recipe, built. */
export interface Scorer extends Recipe, ErrorSource {
  /** Checked against its contract on every call. */
  readonly model: ScoringModel;
  /** The model as its type made it. */
  readonly unguarded: ScoringModel;
  /** An ensemble's rule. */
  readonly fusion?: Fusion;
  /** Who supplied its type or an ensemble's rule, and then its modifiers. */
  readonly providers: readonly Provider[];
  readonly trace: Trace;
  /** Itself, and every scorer that it uses. */
  family(): Promise<Scorer[]>;
  /** The encoders that its family scores with. */
  encoders(): Promise<HostedEncoder[]>;
  /** A hash of all that determines its scores. */
  fingerprint(): Promise<string>;
}

/** Embeds images ahead of scoring. All encoders are asked at once, so that each image is decoded once. */
export async function embedAhead(scorers: readonly Scorer[], images: readonly ImageRef[]): Promise<void> {
  const users = new Map<Encoder, Scorer>();
  for (const scorer of scorers) {
    for (const encoder of await scorer.encoders()) {
      if (!encoder.batchStatistics && !users.has(encoder)) users.set(encoder, scorer);
    }
  }
  await Promise.all([...users].map(([encoder, user]) => attributeErrors(user, () => encoder.borrow(images))));
}

/** The forward passes that these scorers spend together on one image. A graph that takes pixels itself is one. */
export async function passesOf(scorers: readonly Scorer[]): Promise<number> {
  const passes = new Set<string>();
  for (const scorer of (await Promise.all(scorers.map((each) => each.family()))).flat()) {
    const encoders = await scorer.encoders();
    for (const pass of encoders.flatMap((encoder) => encoder.passes)) passes.add(pass);
    if (encoders.length > 0) continue;
    for (const { kind, name } of scorer.trace.scoringInputs) if (kind === 'graph') passes.add(name);
  }
  return passes.size;
}
