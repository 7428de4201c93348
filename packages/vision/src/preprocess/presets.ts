import type { PreprocessSteps } from '@fewfold/core';

const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
/** Omniglot's statistics, which the authors of RelationNet also apply to miniImageNet. */
const SUNG = { filter: 'lanczos', mean: [0.92206], std: [0.08426] } as const;
const SHA_LAB_RESNET12 = {
  mean: [120.39586422, 115.59361427, 104.54012653].map((value) => value / 255),
  std: [70.68188272, 68.27635443, 72.54505529].map((value) => value / 255),
};

/** The test-time preprocessing of well-known repositories. Saved configurations rely on it: add, never change. */
export const PRESETS: Readonly<Record<string, PreprocessSteps>> = {
  imagenet: { color: 'rgb', resize: 256, crop: 224, ...IMAGENET },
  dinov2: { color: 'rgb', resize: 256, filter: 'bicubic', crop: 224, ...IMAGENET },
  // Pillow resizes a 1-bit image by nearest neighbour, whatever filter is asked for.
  'snell-omniglot': { color: 'gray', resize: [28, 28], filter: 'nearest', transpose: true, invert: true },
  'sung-omniglot': { color: 'gray', resize: [28, 28], ...SUNG },
  'sung-miniimagenet': { color: 'rgb', resize: [84, 84], ...SUNG },
  'sha-lab-conv4': { color: 'rgb', resize: 92, crop: 84, ...IMAGENET },
  'sha-lab-resnet12': { color: 'rgb', resize: 92, crop: 84, ...SHA_LAB_RESNET12 },
  'sha-lab-tiered-conv4': { color: 'rgb', resize: [84, 84], ...IMAGENET },
  'sha-lab-tiered-resnet12': { color: 'rgb', resize: [84, 84], ...SHA_LAB_RESNET12 },
  infopatch: { color: 'rgb', resize: [84, 84], ...IMAGENET },
  // The source resizes with scikit-image. Of Pillow's filters, bilinear is the nearest to its Gaussian.
  'knagg-omniglot': { color: 'gray', resize: [28, 28], scale: 'min-max' },
  'knagg-miniimagenet': { color: 'rgb', preCrop: 224, resize: 84, ...IMAGENET },
  easyfsl: { color: 'rgb', resize: [96, 96], crop: 84, ...IMAGENET },
  'easyfsl-feat': { color: 'rgb', resize: 96, crop: 84, ...IMAGENET },
};
