export { type Bottleneck, bottlenecksOf } from './bottlenecks.js';
export { buildModel, ELEMENT_TYPES, type OnnxNode, type OnnxTensor } from './build.js';
export { Composer } from './composer.js';
export { cutModel, tensorsIn } from './cut.js';
export { embedWeights, externalFilesOf } from './external-data.js';
export { type Layout, layoutOf } from './layout.js';
export { decodeModel, encodeModel, type ModelProto } from './proto.js';
export { buildVit } from './vit.js';
export { vitConfigOf } from './vit-config.js';
