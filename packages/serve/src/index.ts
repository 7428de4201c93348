export type * from './contracts.js';
export { createHandler } from './handler.js';
export type * from './label-contracts.js';
export { createLabelHandler } from './label-handler.js';
export { type Listener, listen } from './listen.js';
