export { loadExamples } from './examples.js';
export { runProtocol, type TabularMethod } from './protocol.js';
export type { TableLayout } from './table.js';
