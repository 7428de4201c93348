import {
  fingerprintOf,
  type HostedEncoder,
  type ImageRef,
  sizeOfShape,
  stack,
  type Vector,
} from '@fewfold/core';
import { featuresOf } from '@fewfold/datasets';

export const FEATURES = 'features';

/** Looks embeddings up. A row is its own content, so the shape alone tells one such encoder from another. */
export function storedEncoder(shape: readonly number[], vectorOf = featuresOf): HostedEncoder {
  const width = sizeOfShape(shape);
  const borrow = async (images: readonly ImageRef[]) => images.map(vectorOf) as Vector[];
  return {
    name: FEATURES,
    shape,
    width,
    batchStatistics: false,
    fingerprint: fingerprintOf([FEATURES, shape]),
    passes: [FEATURES],
    borrow,
    embed: async (images) => stack(await borrow(images), width),
  };
}

/** Of stored maps, [C, h, w]: each channel's mean over the positions. */
export function pooledEncoder([channels, height, width]: readonly number[]): HostedEncoder {
  const area = height * width;
  return storedEncoder([channels], (image) => {
    const map = featuresOf(image) as Vector;
    const means = new Float32Array(channels);
    for (let channel = 0; channel < channels; channel++) {
      let sum = 0;
      for (let i = 0; i < area; i++) sum += map[channel * area + i];
      means[channel] = sum / area;
    }
    return means;
  });
}
