export * from '@fewfold/api';
