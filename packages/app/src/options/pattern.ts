import { resolve } from 'node:path';
import { InputError } from '@fewfold/core';
import { fitsPattern } from '@fewfold/datasets';

/** The options that name datasets. The configuration's own is never read by a pattern. */
interface PatternOptions {
  readonly pattern?: string;
  readonly data?: string;
  readonly support?: string;
  readonly test?: string;
  readonly target?: Readonly<Record<string, string>>;
}

/** The pattern, under the absolute path of each dataset that it fits. */
export async function patternsOf(options: PatternOptions): Promise<Map<string, string>> {
  const { pattern, data, support, test, target = {} } = options;
  const patterns = new Map<string, string>();
  if (pattern === undefined) return patterns;
  const paths = [data, support, test, ...Object.values(target)].filter((path) => path !== undefined);
  for (const path of paths) if (await fitsPattern(path, pattern)) patterns.set(resolve(path), pattern);
  if (patterns.size > 0) return patterns;
  throw new InputError(
    paths.length === 0
      ? '--pattern applies to datasets on the command line, and there are none. Name one with --data or --support.'
      : `the pattern "${pattern}" fits no image of ${paths.join(' or ')}. It must match an image's whole path ` +
          'below that folder, or below its split folders, and nothing in it matches a slash.',
  );
}
