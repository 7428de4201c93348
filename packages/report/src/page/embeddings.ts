import {
  type Encoder,
  type Episode,
  type ImageRef,
  labelsOf,
  listed,
  UnsupportedTaskError,
} from '@fewfold/core';
import { dot, frame } from '@observablehq/plot';
import { tsne } from '../evidence/tsne.js';
import { type Content, markup } from '../markup.js';
import { inert } from '../text.js';
import { chart } from './charts.js';
import { lead, legend, note, type Tile, tiles } from './parts.js';

/** Observable's ten, which read on light and on dark. No more classes than these can be told apart. */
const COLOURS = '#4269d0 #efb118 #ff725c #6cc5b0 #3ca951 #ff8ab7 #a463f2 #97bbf5 #9c6b4e #9498a0'.split(' ');
const IMAGES_PER_CLASS = 30;

export interface UsedEncoder {
  readonly encoder: Encoder;
  /** The scorers that use it. */
  readonly users: readonly string[];
}

export async function embeddings(
  encoders: readonly UsedEncoder[],
  episodes: Iterable<Episode>,
  seed: number,
): Promise<Content> {
  const sample = firstClasses(episodes);
  const groups = [...sample.values()].map((images) => [...images]);
  const classes = [...sample.keys()];
  const labels = labelsOf(groups);
  const perplexity = Math.max(1, Math.min(30, Math.floor((labels.length - 1) / 3)));
  const plotOf = async (encoder: Encoder): Promise<Content> => {
    const dots = dot(tsne(await encoder.borrow(groups.flat()), perplexity, seed), {
      r: 3.2,
      fillOpacity: 0.85,
      fill: (_, i) => COLOURS[labels[i]],
      title: (_, i) => inert(classes[labels[i]]),
    });
    const marks = [frame({ stroke: 'var(--line)', rx: 6 }), dots];
    return chart('t-SNE of test images, coloured by class', { margin: 1, inset: 12, axis: null, marks });
  };
  const figures: Tile[] = [];
  for (const { encoder, users } of encoders) {
    const title = markup`${encoder.name} <small>${encoder.width.toLocaleString('en')} dimensions</small>`;
    const plot = await plotOf(encoder).catch((error) => {
      if (!(error instanceof UnsupportedTaskError)) throw error;
      return markup`<p>Not drawn: this encoder takes batches of one size only.</p>`;
    });
    figures.push([title, plot, note`Used by ${listed(users)}.`]);
  }
  return [
    lead`The same ${labels.length} images of ${classes.length} test classes as each encoder arranges them,
      by t-SNE (perplexity ${perplexity}) of centred embeddings of unit length. Which dots are neighbours
      has meaning; sizes and long distances have none.`,
    legend(classes.map((label, i) => ({ label, ink: COLOURS[i] }))),
    tiles(figures),
  ];
}

/** Episodes are drawn at random, so the first classes and images that they hold are a fair sample. */
function firstClasses(episodes: Iterable<Episode>): Map<string, Set<ImageRef>> {
  const sample = new Map<string, Set<ImageRef>>();
  for (const { classes, support, queries } of episodes) {
    classes.forEach((name, label) => {
      if (!sample.has(name) && sample.size < COLOURS.length) sample.set(name, new Set());
      const images = sample.get(name);
      if (!images) return;
      for (const image of [...support[label], ...queries[label]]) {
        if (images.size < IMAGES_PER_CLASS) images.add(image);
      }
    });
  }
  return sample;
}
