import {
  frozenState,
  InputError,
  type Recipe,
  type Registry,
  type Split,
  validateOptions,
} from '@fewfold/core';
import { modelFromBytes } from '@fewfold/vision';
import type { Source } from '../compose.js';
import type { BundleContents, StoredRecipe } from './format.js';
import { restoreSupport } from './support.js';

/** A bundle as a source of scorers, with its support set. It reads no file and fits nothing. */
export function bundleSource(contents: BundleContents): Source & { readonly classes: Split } {
  const { classes, stores } = restoreSupport(contents);
  return {
    classes,
    stores: { ...stores, inspections: new Map(contents.inspections) },
    config: { version: 1, encoders: contents.encoders },
    recipes: (registry) => contents.recipes.map((stored) => recipeFrom(stored, registry)),
    plugins: [],
    fitSeed: contents.fitSeed,
    fitted: frozenState(new Map(contents.fitted)),
    async locate(path, revision) {
      const model = contents.models.find((each) => each.path === path && each.revision === revision);
      if (!model) throw new InputError(`the bundle has no model "${path}".`);
      return modelFromBytes(path, model);
    },
  };
}

/** An option that a later release adds gets its default here. */
function recipeFrom(
  { name, type, role, options, flip, modifiers }: StoredRecipe,
  { types }: Registry,
): Recipe {
  const schema = types.get(type)?.options;
  if (!schema)
    throw new InputError(`the bundle needs the scorer type "${type}". Upgrade fewfold or the plug-in.`);
  const complete = validateOptions(schema, options, `the bundle's scorer "${name}"`);
  return { name, type, role, options: complete, modifiers: modifiers ?? (flip ? ['flip'] : []) };
}
