// Cheaper forms of an encoder: fewer pixels, fewer layers, and 8-bit weights.
import type { EncoderConfig, Layer, PreprocessSteps, Size } from '@fewfold/core';
import { isHubRepository, type OnnxEncoder, PRESETS } from '@fewfold/vision';

export interface Form {
  readonly entry: EncoderConfig;
  /** Of the image's sides and of the network's depth, the shares that are left. */
  readonly side: number;
  readonly depth: number;
  /** The share of the arithmetic that is left. It is counted and never timed, so a choice repeats. */
  readonly cost: number;
  /** How it differs, such as "168 pixels". */
  readonly changes: readonly string[];
}

const SIDES = [1, 7 / 8, 3 / 4, 5 / 8, 1 / 2];
/** With all layers. docs/speed.md has what this costs. */
const SAFE_SIDE = 3 / 4;
/** Products of 8-bit integers take about half as long as those of floats. */
const INT8_COST = 0.5;

/** The safe form first, and then the rest, the dearest first. A graph may still refuse another size. */
export async function cheaperForms(encoder: OnnxEncoder, entry: EncoderConfig): Promise<Form[]> {
  const grids = (await encoder.layers()).filter(({ grid, depth }) => grid && depth?.[0]);
  const stops = [undefined, ...grids.slice(-3).filter(({ depth = [0, 0] }) => depth[0] < depth[1])];
  const { height } = encoder.inspection.feed.plan;
  // A transformer takes whole patches only.
  const step = height / (grids.find(({ kind }) => kind === 'tokens')?.grid?.[0] ?? height);
  const sides = SIDES.map((side) => (step * Math.round((side * height) / step)) / height);
  const forms = [...new Set(sides)].flatMap((side) => stops.map((stop) => formOf(entry, side, height, stop)));
  const isSafe = ({ side, depth }: Form) => side === sides[SIDES.indexOf(SAFE_SIDE)] && depth === 1;
  return forms
    .filter(({ cost }) => cost < 1)
    .sort((a, b) => Number(isSafe(b)) - Number(isSafe(a)) || b.cost - a.cost);
}

function formOf(entry: EncoderConfig, side: number, height: number, stop?: Layer): Form {
  const toInt8 = isHubRepository(entry.path) && !entry.path.endsWith(':int8');
  const [last, layers] = stop?.depth ?? [1, 1];
  return {
    entry: {
      ...entry,
      ...(toInt8 && { path: `${entry.path}:int8` }),
      ...(side < 1 && { preprocess: scaled(entry.preprocess ?? {}, side) }),
      ...(stop && { output: stop.name, pool: 'mean' }),
    },
    side,
    depth: last / layers,
    cost: side ** 2 * (last / layers) * (toInt8 ? INT8_COST : 1),
    changes: [
      side < 1 && `${Math.round(side * height)} pixels in place of ${height}`,
      stop && `only ${last} of its ${layers} layers`,
      toInt8 && '8-bit weights',
    ].filter((change) => typeof change === 'string'),
  };
}

function scaled(preprocess: string | PreprocessSteps, share: number): PreprocessSteps {
  const steps = typeof preprocess === 'string' ? { preset: preprocess } : preprocess;
  const { resize, crop, pad } = { ...PRESETS[steps.preset ?? ''], ...steps };
  const times = (length: number) => Math.round(share * length);
  const smaller = (size: Size): Size =>
    typeof size === 'number' ? times(size) : [times(size[0]), times(size[1])];
  if (steps.pad && pad) return { ...steps, pad: smaller(pad) };
  return { ...steps, ...(resize && { resize: smaller(resize) }), ...(crop && { crop: smaller(crop) }) };
}
