import { choice, flag, text } from './schema-parts.js';

/** The name of a preset, or the steps themselves. */
export type Preprocess = string | PreprocessSteps;

/** A side length, or [height, width]. */
export type Size = number | readonly [number, number];

/** In order of application. */
export interface PreprocessSteps {
  /** A preset that the other keys amend. */
  readonly preset?: string;
  /** `reduced` decodes a large JPEG at a fraction of its size: faster, and not quite Pillow's pixels. Default `full`. */
  readonly decode?: 'full' | 'reduced';
  /** Whether EXIF orientation is applied. Default true. */
  readonly orient?: boolean;
  /** The values that become black and white, in an image of more than 8 bits. Default: its format's. */
  readonly range?: readonly [number, number];
  /** What transparent pixels are laid on. `none` drops the alpha channel, as Pillow does. Default `white`. */
  readonly background?: 'white' | 'black' | 'none';
  /** Default: `gray` for a graph with one channel, else `rgb`. */
  readonly color?: 'rgb' | 'bgr' | 'gray';
  /** A centre crop before resizing. */
  readonly preCrop?: Size;
  /** The short side, or [height, width]. Default: the graph's size. */
  readonly resize?: Size;
  readonly filter?: 'bilinear' | 'bicubic' | 'lanczos' | 'nearest';
  /** A centre crop after resizing. */
  readonly crop?: Size;
  /** Fits the whole image inside this size and pads the rest with black, in place of `resize` and `crop`. */
  readonly pad?: Size;
  readonly transpose?: boolean;
  readonly scale?: 'unit' | 'min-max';
  readonly invert?: boolean;
  /** One value, or one per channel. */
  readonly mean?: readonly number[];
  readonly std?: readonly number[];
}

const size = (description: string) => ({
  type: ['integer', 'array'],
  minimum: 1,
  maximum: 16384,
  items: { type: 'integer', minimum: 1, maximum: 16384 },
  minItems: 2,
  maxItems: 2,
  description,
});
const perChannel = (items: object, description: string) => ({
  type: 'array',
  items: { type: 'number', ...items },
  minItems: 1,
  maxItems: 3,
  description,
});

/** The JSON Schema of `Preprocess`. */
export const preprocessSchema = {
  type: ['string', 'object'],
  description: "A preset's name, or the steps in order of application.",
  additionalProperties: false,
  properties: {
    preset: text('A preset that the other keys amend.'),
    decode: choice(
      ['full', 'reduced'],
      "reduced decodes a large JPEG at a fraction of its size: faster, and not quite Pillow's pixels. Default full.",
    ),
    orient: flag('Apply EXIF orientation. Default true.'),
    range: {
      type: 'array',
      items: { type: 'number' },
      minItems: 2,
      maxItems: 2,
      description: "[black, white] in images of more than 8 bits. Default: the format's full scale.",
    },
    background: choice(['white', 'black', 'none'], 'What transparent pixels are laid on. Default white.'),
    color: choice(['rgb', 'bgr', 'gray'], 'Default: gray for a graph with one channel, else rgb.'),
    preCrop: size('A centre crop before resizing.'),
    resize: size("The short side, or [height, width]. Default: the graph's size."),
    filter: choice(['bilinear', 'bicubic', 'lanczos', 'nearest'], 'Default bilinear.'),
    crop: size('A centre crop after resizing.'),
    pad: size('Fits the whole image inside this size and pads the rest, in place of resize and crop.'),
    transpose: flag('Swap rows and columns.'),
    scale: choice(['unit', 'min-max'], 'unit divides by 255; min-max stretches each image to [0, 1].'),
    invert: flag('Take 1 − x.'),
    mean: perChannel({}, 'Subtracted: one value, or one per channel.'),
    std: perChannel({ exclusiveMinimum: 0 }, 'Divided by: one value, or one per channel.'),
  },
};
