// The picture of an explanation: a row for each image, the images themselves first, then a column per scorer.
import type { Raster } from '@fewfold/datasets';
import { encodePng, resize } from '@fewfold/vision';
import { type Content, markup } from '../markup.js';
import { shortened } from '../text.js';
import type { AttentionMap } from './attention.js';
import type { LimeMap } from './lime.js';
import { attentionOverlay, heatTint, limeOverlay, signedTint } from './overlay.js';

export interface Figure {
  readonly method: 'attention' | 'lime';
  readonly originals: readonly { readonly name: string; readonly image: Raster }[];
  readonly columns: readonly {
    readonly scorer: string;
    readonly score: number;
    /** One of each for each original. */
    readonly images: readonly Raster[];
    readonly maps: readonly (AttentionMap | LimeMap)[];
  }[];
}

type Panel = [image: Raster, caption: string];

const PANEL = 280;
const GAP = 20;
const HEADER = 88;
const ROW = PANEL + 34;
const MUTED = '#59626f';

const TITLES = {
  attention: 'Mutual attention: where hiding a part lowers the score',
  lime: 'LIME: what each superpixel adds to the score',
};

export async function drawFigure(figure: Figure, format: 'png' | 'svg'): Promise<Uint8Array> {
  const svg = Buffer.from(await svgOf(figure));
  if (format === 'svg') return svg;
  const { default: sharp } = await import('sharp');
  return sharp(svg).removeAlpha().png({ compressionLevel: 9, adaptiveFiltering: true }).toBuffer();
}

async function svgOf({ method, originals, columns }: Figure): Promise<string> {
  const [files, scorers] = [originals.map(({ name }) => name), columns.map(({ scorer }) => scorer)];
  const [captions, titles] = [shortened(files, 36), shortened(scorers, 26)];
  const pair = originals.map(({ image }, i): Panel => [fitted(image), captions[i]]);
  const groups = [await column('The pair', '', pair)];
  for (const [k, { score, images, maps }] of columns.entries()) {
    const weights = maps.flatMap(({ weights }) => weights.flat());
    const top = Math.max(0, ...(method === 'lime' ? weights.map(Math.abs) : weights));
    const panels = maps.map((map, i) => overlaid(fitted(images[i]), map, top || 1));
    groups.push([await column(titles[k], `score ${short(score)}`, panels), key(method, top)]);
  }
  const [width, height] = [GAP + groups.length * (PANEL + GAP), HEADER + 2 * ROW + 56];
  const stops = Array.from({ length: 21 }, (_, i) => {
    const [colour, opacity] = method === 'lime' ? signedTint(i / 10 - 1) : heatTint(i / 20);
    return markup`<stop offset="${i / 20}" stop-color="rgb(${colour.join()})"
      stop-opacity="${short(opacity)}"/>`;
  });
  return markup`<svg xmlns="http://www.w3.org/2000/svg"
    width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"
    font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1a1f27">
    <linearGradient id="key">${stops}</linearGradient>
    <rect width="100%" height="100%" fill="#fff"/>
    <text x="${GAP}" y="30" font-size="17" font-weight="bold">${TITLES[method]}</text>
    ${groups.map((group, i) => markup`<g transform="translate(${GAP + i * (PANEL + GAP)})">${group}</g>`)}
    </svg>`.source;
}

function overlaid(image: Raster, map: AttentionMap | LimeMap, top: number): Panel {
  if (!('segments' in map)) return [attentionOverlay(image, map, top), ''];
  return [limeOverlay(image, map, top), `${map.weights.length} superpixels, R² ${map.fit.toFixed(2)}`];
}

async function column(title: string, subtitle: string, panels: readonly Panel[]): Promise<Content> {
  const parts = [
    markup`<text y="${HEADER - 28}" font-size="15" font-weight="bold">${title}</text>
      <text y="${HEADER - 10}" fill="${MUTED}">${subtitle}</text>`,
  ];
  for (const [row, [panel, caption]] of panels.entries()) {
    const { width, height } = panel;
    const [x, y] = [(PANEL - width) >> 1, HEADER + row * ROW + ((PANEL - height) >> 1)];
    const png = Buffer.from(await encodePng(panel)).toString('base64');
    parts.push(markup`<image x="${x}" y="${y}" width="${width}" height="${height}"
        href="data:image/png;base64,${png}"/>
      <rect x="${x - 0.5}" y="${y - 0.5}" width="${width + 1}" height="${height + 1}"
        fill="none" stroke="#ccd2da"/>
      <text y="${y + height + 18}" fill="${MUTED}">${caption}</text>`);
  }
  return parts;
}

/** Scorers have scales of their own, so each column has its own key. */
function key(method: Figure['method'], top: number): Content {
  const [low, high] =
    method === 'lime'
      ? [`${short(-top)}: different`, `same class: +${short(top)}`]
      : ['0', `falls by ${short(top)}`];
  const y = HEADER + 2 * ROW;
  return markup`<rect y="${y}" width="${PANEL}" height="10" fill="url(#key)" stroke="#ccd2da"/>
    <text y="${y + 28}">${low}</text><text x="${PANEL}" y="${y + 28}" text-anchor="end">${high}</text>`;
}

/** A small image keeps its square pixels, which is how the model sees it. */
function fitted(image: Raster): Raster {
  const scale = PANEL / Math.max(image.width, image.height);
  const [width, height] = [image.width, image.height].map((side) => Math.max(1, Math.round(side * scale)));
  return resize(image, width, height, scale > 2 ? 'nearest' : 'bilinear');
}

function short(value: number): number {
  return Number(value.toPrecision(3));
}
