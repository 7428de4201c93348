export { fitGbrff, type GbrffClassifier, type GbrffOptions, loadGbrff } from '@fewfold/gbrff';
export { type TabularOptions, type TabularResult, tabular } from './tabular.js';
