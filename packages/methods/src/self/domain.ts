// Whether a support set is of the same kind as `val`. What was learnt from a dataset's classes helps on more of them,
// and can mislead on another kind of image.
import type { Vector } from '@fewfold/core/toolkit';
import { at } from '../indexed.js';
import { dot, meanDirection, minus } from '../products.js';
import type { HeldOut } from './held-out.js';

export interface Domain {
  /** For each read-out: its mean over `val`, and the usual squared distance of a support set's mean from that. */
  readonly centres: readonly Vector[];
  readonly usual: readonly number[];
  /** The greatest `remoteness` of a support set in `val`. */
  readonly farthest: number;
}

/** In units of `farthest`, at one shot. */
const [FAMILIAR, FOREIGN] = [0.8, 1.4];
/**
 * With more shots, a mean owes less to chance and more to its classes. New classes of the same dataset then stray up to
 * this much further than `val`'s own, which the centres were made from.
 */
const NEW_CLASSES = 0.6;

/** `vectors` are [read-out][val image]. */
export function domainOf(val: HeldOut, vectors: readonly (readonly Vector[])[]): Domain {
  const centres = vectors.map(meanDirection);
  const supportSets = val.episodes.map(({ shots }) => vectors.map((own) => at(own, shots)));
  const all = supportSets.map((shots) => distances(centres, shots));
  const usual = centres.map((_, k) => all.reduce((sum, each) => sum + each[k], 1e-12) / all.length);
  return { centres, usual, farthest: Math.max(...all.map((each) => remoteness(each, usual))) };
}

/** From 0, for a support set like those of `val`, to 1. `shots` are [read-out][support image]. */
export function foreignness(
  { centres, usual, farthest }: Domain,
  shots: readonly (readonly Vector[])[],
  way: number,
): number {
  const allowance = 1 + NEW_CLASSES * (1 - way / shots[0].length);
  const distance = remoteness(distances(centres, shots), usual) / (allowance * farthest || 1);
  return Math.min(1, Math.max(0, (distance - FAMILIAR) / (FOREIGN - FAMILIAR)));
}

function distances(centres: readonly Vector[], shots: readonly (readonly Vector[])[]): number[] {
  return centres.map((centre, k) => minus(meanDirection(shots[k]), centre)).map((gap) => dot(gap, gap));
}

function remoteness(squares: readonly number[], usual: readonly number[]): number {
  return squares.reduce((sum, square, k) => sum + square / usual[k], 0);
}
