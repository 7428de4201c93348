// Every layout comes down to one list of examples, in any order.
import { InputError, listSome } from '@fewfold/core';
import type { ImageSource } from './images/image-source.js';
import type { SplitName } from './names.js';

/** An image or a box, with its class. Either all the examples of a dataset have a split, or none has. */
export interface Example {
  readonly image: ImageSource;
  readonly label: string;
  readonly split?: SplitName;
}

/** A file or folder of a dataset, and the split that it is named for. */
export interface Part {
  readonly location: string;
  readonly split?: SplitName;
}

export type ReadPart = Part & { readonly examples: Example[] };

export function inSplit(split: SplitName | undefined, examples: readonly Example[]): Example[] {
  return examples.map(({ image, label }) => ({ image, label, split }));
}

/** The same examples, named as if they lay in this folder. */
export function movedInto(folder: string, examples: readonly Example[]): Example[] {
  return examples.map((each) => ({
    ...each,
    image: { ...each.image, name: `${folder}/${each.image.name}` },
  }));
}

export function readSplits<Found extends Part>(parts: Found[], read: (part: Found) => Example[]): Example[] {
  requireOwnSplits(parts);
  return parts.flatMap((part) => inSplit(part.split, read(part)));
}

/** A part that stands alone is a dataset with no splits, whatever its name. */
export function joinParts(parts: ReadPart[]): Example[] {
  if (parts.length === 1) return parts[0].examples;
  return readSplits(parts, (part) => part.examples);
}

/** Of several parts, each must be named for a split that no other is named for. */
export function requireOwnSplits(parts: readonly Part[]): void {
  for (const { split } of parts) {
    const rivals = parts.filter((part) => !split || part.split === split);
    if (rivals.length < 2) continue;
    const locations = rivals.map(({ location }) => location);
    const role = split ? `be the ${split} split` : 'give the classes';
    throw new InputError(
      `any of ${listSome(locations, 5)} could ${role}. Remove the others, name one of them by itself, ` +
        'or give "data" as { "train": …, "val": …, "test": … }.',
    );
  }
}
