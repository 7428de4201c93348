export { fitGbrff, type GbrffClassifier, type GbrffOptions, loadGbrff } from '@fewfold/gbrff';
export { type TabularMethod, type TabularOptions, type TabularResult, tabular } from './tabular.js';
