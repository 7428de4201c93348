import { InputError } from '@fewfold/core';
import type { Classes, Layout } from './folder.js';
import type { SplitName } from './names.js';

/** Reads each of the files or folders that were found for the splits. Two for one split are an error. */
export function readSplits<Found extends { split: SplitName; location: string }>(
  found: Found[],
  read: (one: Found) => Classes,
): Layout {
  const layout: Layout = {};
  for (const one of found) {
    const rival = found.find((other) => other !== one && other.split === one.split);
    if (rival) {
      throw new InputError(
        `both ${one.location} and ${rival.location} could be the ${one.split} split. ` +
          'Remove one, or give "data" as { "train": …, "val": …, "test": … }.',
      );
    }
    layout[one.split] = read(one);
  }
  return layout;
}
