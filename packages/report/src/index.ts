export { type Answerer, ensembleOf, scorerOf } from './evidence/answers.js';
export { studiesOf } from './evidence/study.js';
export { type AttentionMap, attention } from './explain/attention.js';
export { drawFigure, type Figure } from './explain/figure.js';
export { type LimeMap, lime } from './explain/lime.js';
export type { VariantScorer } from './explain/masking.js';
export { workingImage } from './explain/working-image.js';
export type { UsedEncoder } from './page/embeddings.js';
export type { Provenance } from './page/repeat.js';
export type { Findings } from './photos/findings.js';
export { checkLatexLabel, latexTable } from './tables/latex.js';
export { markdownTable } from './tables/markdown.js';

export const renderReport = lazily(() => import('./page/page.js'));
export const renderEvaluation = lazily(() => import('./photos/evaluation.js'));
export const renderAudit = lazily(() => import('./photos/audit.js'));

/** The plotting libraries load only when a page is asked for. */
function lazily<Args extends unknown[]>(load: () => Promise<{ render(...args: Args): Promise<string> }>) {
  return async (...args: Args): Promise<string> => (await load()).render(...args);
}
