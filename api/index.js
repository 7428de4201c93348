export * from '@fewfold/app/library';
