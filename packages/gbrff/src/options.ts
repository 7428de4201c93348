import { InputError, unknownName } from '@fewfold/core/toolkit';

export const GBRFF_VARIANTS = ['pbrff', 'gbrff0.5', 'gbrff1', 'gbrff1.5', 'gbrff2'] as const;
export type GbrffVariant = (typeof GBRFF_VARIANTS)[number];

export interface GbrffOptions {
  /** Default `gbrff2`. */
  readonly variant?: GbrffVariant;
  /** T: boosting rounds, or PBRFF's landmarks. Default 100. */
  readonly rounds?: number;
  /** K: frequencies per landmark in PBRFF, GBRFF0.5 and GBRFF1. Default 10. */
  readonly frequencies?: number;
  /** γ of the kernel exp(−γ‖x − x′‖²), on standardised rows. Default 1 / columns. */
  readonly gamma?: number;
  /** λ: GBRFF2's penalty on the length of a frequency. Default 1/16. */
  readonly lambda?: number;
  /** β: how strongly a landmark favours its best frequencies. Default 1. */
  readonly beta?: number;
  /** C of PBRFF's linear SVM. Default 1. */
  readonly cost?: number;
  /** Default 0. */
  readonly seed?: number;
}

export type Settings = Required<GbrffOptions>;

/** JSON Schema for adapters.json, and the rules that `settingsOf` holds library calls to. */
export const numberOptions = {
  rounds: whole(100, 1e5, "Boosting rounds, or PBRFF's landmarks."),
  frequencies: whole(10, 1e3, 'Frequencies per landmark, in pbrff, gbrff0.5 and gbrff1.'),
  gamma: real(undefined, 1e-12, 'γ of the Gaussian kernel, on standardised features. Default: 1 / features.'),
  lambda: real(1 / 16, 0, 'Penalty on the length of a learnt frequency, in gbrff2.'),
  beta: real(1, 0, 'How strongly a landmark favours its best frequencies, in pbrff, gbrff0.5 and gbrff1.'),
  cost: real(1, 1e-12, 'C of the linear SVM, in pbrff.'),
};

const RULES = { ...numberOptions, seed: { ...whole(0, Number.MAX_SAFE_INTEGER, ''), minimum: 0 } };

function whole(fallback: number, maximum: number, description: string) {
  return { type: 'integer', minimum: 1, maximum, default: fallback, description };
}

function real(fallback: number | undefined, minimum: number, description: string) {
  return { type: 'number', minimum, maximum: 1e6, ...(fallback && { default: fallback }), description };
}

/** Checks the options, and fills in the defaults for rows of `cols` features. */
export function settingsOf(options: GbrffOptions, cols: number): Settings {
  const known = ['variant', ...Object.keys(RULES)];
  const stray = Object.keys(options).find((key) => !known.includes(key));
  if (stray) throw new InputError(unknownName('option', stray, known));
  const { variant = 'gbrff2' } = options;
  if (!GBRFF_VARIANTS.includes(variant)) {
    throw new InputError(unknownName('variant', String(variant), GBRFF_VARIANTS));
  }
  const numbers = Object.entries(RULES).map(([name, { type, minimum, maximum, default: fallback }]) => {
    const value = options[name as keyof typeof RULES] ?? fallback ?? 1 / cols;
    const isType = type === 'integer' ? Number.isInteger : Number.isFinite;
    if (isType(value) && value >= minimum && value <= maximum) return [name, value];
    const kind = type === 'integer' ? 'a whole number' : 'a number';
    throw new InputError(`${name} must be ${kind} from ${minimum} to ${maximum}, not ${value}.`);
  });
  return { variant, ...Object.fromEntries(numbers) };
}

/** GBRFF1.5 and GBRFF2 have one frequency per round, whatever `frequencies` says. */
export function wavesPerRound({ variant, frequencies }: Settings): number {
  return variant === 'gbrff1.5' || variant === 'gbrff2' ? 1 : frequencies;
}

export type Parameter = 'gamma' | 'lambda' | 'beta' | 'cost';

/** The real-valued options that each variant uses. */
export const PARAMETERS: Record<GbrffVariant, readonly Parameter[]> = {
  pbrff: ['gamma', 'beta', 'cost'],
  'gbrff0.5': ['gamma', 'beta'],
  gbrff1: ['gamma', 'beta'],
  'gbrff1.5': ['gamma'],
  gbrff2: ['gamma', 'lambda'],
};

/** The options that none of these variants has. */
export function idleParameters(variants: readonly GbrffVariant[]): (keyof typeof numberOptions)[] {
  const used = ['rounds', ...variants.flatMap((variant) => PARAMETERS[variant])];
  if (used.includes('beta')) used.push('frequencies'); // β weighs a landmark's frequencies
  return (Object.keys(numberOptions) as (keyof typeof numberOptions)[]).filter((key) => !used.includes(key));
}

/** Warns of each option that is set to something else than its default, and that the variant does not have. */
export function warnOfIdle(options: GbrffOptions, warn: (message: string) => void): void {
  const { variant = 'gbrff2' } = options;
  for (const key of idleParameters([variant])) {
    if (options[key] !== undefined && options[key] !== numberOptions[key].default)
      warn(`"${key}" has no effect on ${variant}.`);
  }
}
