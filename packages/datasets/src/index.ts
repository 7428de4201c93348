export { imageAxes, numberReader, readArrayHeader } from './arrays/npy.js';
export { type Dataset, type DatasetOptions, openDataset } from './dataset.js';
export { readEpisodes, writeEpisodes } from './episode-file.js';
export { type Features, featureFiles, featuresOf, openFeatures } from './features/features.js';
export * from './images/format.js';
export * from './images/image-ref.js';
export * from './images/image-source.js';
export { LIMITS } from './limits.js';
export { listImages } from './list-images.js';
