export { Cache, type CacheUsage } from './cache/cache.js';
export { recallDigests } from './cache/digests.js';
export type { EmbeddingStore } from './cache/embedding-store.js';
export { type DecodeOptions, decodeImage } from './decode/decode.js';
export { watchRange } from './decode/range-watch.js';
export { encodePng } from './decode/sharp.js';
export type { EncoderRequest, EncoderStores, OnnxEncoder } from './encoder/encoder.js';
export { classifierGraph } from './graph/classifier.js';
export { ModelResources } from './model-resources.js';
export { isHubPath } from './onnx/hub.js';
export { hubModel, isHubRepository } from './onnx/hub-model.js';
export { type ImageFeed, imageFeed } from './onnx/image-input.js';
export { openGraph } from './onnx/model.js';
export {
  bytesOfModel,
  loadable,
  type ModelBytes,
  type ModelFile,
  modelFromBytes,
  modelFromFile,
} from './onnx/model-file.js';
export { type Signature, shapeText } from './onnx/session.js';
export { findDamaged } from './pixel-loader.js';
export { loadPixels, viewOf } from './preprocess/pixels.js';
export { type ImageInput, type PixelPlan, planPreprocess } from './preprocess/plan.js';
export { PRESETS } from './preprocess/presets.js';
export { resize } from './preprocess/resize.js';
export { shapedBy, storedImage } from './stored-image.js';
