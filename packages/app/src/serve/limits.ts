import { InputError, unknownName } from '@fewfold/core';
import type { Limits } from '@fewfold/serve';
import { wholeNumber } from '../options/common.js';

const DEFAULTS = { bodyBytes: 50e6, images: 128, queuedBytes: 250e6, queuedImages: 512, queuedPixels: 1e9 };

export function limitsOf(given: Partial<Limits> = {}): Required<Limits> {
  const limits = { ...DEFAULTS };
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(DEFAULTS, key)) throw new InputError(unknownName('limit', key, Object.keys(DEFAULTS)));
    if (value !== undefined) limits[key as keyof Limits] = wholeNumber(`the limit "${key}"`, value, 1);
  }
  for (const [one, all] of [
    ['bodyBytes', 'queuedBytes'],
    ['images', 'queuedImages'],
  ] as const) {
    if (limits[one] > limits[all]) {
      throw new InputError(
        `the limit "${one}" (${limits[one]}) is above "${all}" (${limits[all]}), so such a request would never be let in.`,
      );
    }
  }
  return limits;
}
