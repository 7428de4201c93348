export { buildModel, type OnnxModel, type OnnxNode, type OnnxTensor } from './build.js';
export { externalFilesOf } from './external-data.js';
export { type Layout, layoutOf } from './layout.js';
export { decodeModel, encodeModel, type ModelProto } from './proto.js';
