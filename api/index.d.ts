export * from '@fewfold/app';
