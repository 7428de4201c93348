import { dot, frame } from '@observablehq/plot';
import type { Projections } from '../evidence/projections.js';
import { markup } from '../markup.js';
import { inert, listed } from '../text.js';
import { chart, legend, type Section } from './parts.js';

/** Observable's ten, which read on light and on dark. */
const COLOURS = '#4269d0 #efb118 #ff725c #6cc5b0 #3ca951 #ff8ab7 #a463f2 #97bbf5 #9c6b4e #9498a0'.split(' ');

export function embeddings({ classes, labels, perplexity, maps }: Projections): Section {
  const figures = maps.map(({ encoder, users, places }) => {
    const plot =
      places &&
      chart('t-SNE of test images, coloured by class', {
        width: 360,
        height: 320,
        margin: 1,
        inset: 12,
        axis: null,
        marks: [
          frame({ stroke: 'var(--line)', rx: 6 }),
          dot(places, {
            r: 3.2,
            fillOpacity: 0.85,
            fill: (_, i) => COLOURS[labels[i]],
            title: (_, i) => inert(classes[labels[i]]),
          }),
        ],
      });
    return markup`<figure><h4>${encoder.name} <small>${encoder.width.toLocaleString('en')} dimensions</small></h4>
      ${plot ?? markup`<p>Not drawn: this encoder takes batches of one size only.</p>`}
      <p class="note">Used by ${listed(users)}.</p></figure>`;
  });
  return {
    id: 'embeddings',
    title: 'Embeddings',
    lead:
      `The same ${labels.length} images of ${classes.length} test classes as each encoder arranges them, by t-SNE ` +
      `(perplexity ${perplexity}) of centred embeddings of unit length. Which dots are neighbours has meaning; ` +
      'sizes and long distances have none.',
    body: markup`${legend(classes.map((label, i) => ({ label, ink: COLOURS[i] })))}<div class="tiles">${figures}</div>`,
  };
}
