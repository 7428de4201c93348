import { readFileSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { ImageRef } from '@fewfold/core';
import { sourceOf } from '../image-ref.js';
import type { Dataset } from './dataset.js';

interface Episode {
  readonly classes: readonly string[];
  readonly support: readonly (readonly ImageRef[])[];
  readonly queries: readonly (readonly ImageRef[])[];
}

export function readEpisodes(path: string, dataset: Dataset): Episode[] {
  const document = JSON.parse(readFileSync(path, 'utf8'));
  const entries: { classes?: string[]; Support: string[][]; Query: string[][] }[] =
    document.episodes ?? document;
  const find = (rows: string[][]) => rows.map((row) => row.map((name) => dataset.image(name)));
  return entries.map(({ classes, Support, Query }) => ({
    classes: classes ?? Support.map(([name]) => posix.dirname(name)),
    support: find(Support),
    queries: find(Query),
  }));
}

export function writeEpisodes(path: string, episodes: Iterable<Episode>): void {
  const names = (rows: Episode['support']) => rows.map((row) => row.map((ref) => sourceOf(ref).name));
  const entries = Array.from(episodes, ({ classes, support, queries }) => ({
    classes,
    Support: names(support),
    Query: names(queries),
  }));
  writeFileSync(path, JSON.stringify({ version: 1, episodes: entries }));
}
