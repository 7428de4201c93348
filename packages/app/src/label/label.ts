import { EditedFile, InputError, once } from '@fewfold/core';
import { optionsChecker, warnOfIdle } from '../options/check-options.js';
import { COMMON, type CommonOptions } from '../options/common.js';
import { withOneBar } from '../options/reporter.js';
import { count, type OptionsOf, text } from '../options/rules.js';
import { ADDRESS, type Address, addressOf, listenWithToken } from '../serve/listen.js';
import { faultReporter } from '../serve/settings.js';
import { checkOutputs } from '../workspace/output-paths.js';
import { openWorkspace } from '../workspace/workspace.js';
import { openPile, type Pile } from './pile.js';
import type { Asked } from './questions.js';
import { Session } from './session.js';
import { type Row, readTable } from './table.js';

const LABEL = {
  /** A folder of photos, at any depth. */
  pile: text,
  /** The table of answers, a CSV file. It need not exist yet. */
  labels: text,
  /** The name of an encoder of the configuration. Default: its first. */
  encoder: text,
  /** Starts no server, and gives this many photos to name next. */
  next: count(1),
};

export interface LabelOptions extends CommonOptions, Address, OptionsOf<typeof LABEL, 'pile' | 'labels'> {}

const IDLE = { seed: null, data: null, maxPerClass: null, skipDamaged: null, pattern: null };

const checkOptions = optionsChecker<LabelOptions>('label', { ...COMMON, ...ADDRESS, ...LABEL, ...IDLE }, [
  'pile',
  'labels',
]);

export interface NextPhotos {
  readonly version: 1;
  /** `file` is a path from the table's folder. `suggested` is null until two classes have a name. */
  readonly next: readonly { readonly file: string; readonly suggested: string | null }[];
  readonly warnings: readonly string[];
}

export interface LabelServer {
  readonly version: 1;
  /** With no slash at its end. */
  readonly url: string;
  readonly token: string;
  /** The page, with the token in its fragment. */
  readonly editUrl: string;
  /** How many photos the pile has, and how many of them had a name at the start. */
  readonly photos: number;
  readonly named: number;
  readonly warnings: readonly string[];
  /** Takes no more connections, and answers the requests under way. */
  close(): Promise<void>;
}

/** Serves a page on which to name a pile of photos. With `next`, it only says which to name, and changes nothing. */
export function label(options: LabelOptions & { readonly next: number }): Promise<NextPhotos>;
export function label(options: LabelOptions & { readonly next?: undefined }): Promise<LabelServer>;
export function label(options: LabelOptions): Promise<NextPhotos | LabelServer>;
export async function label(given: LabelOptions): Promise<NextPhotos | LabelServer> {
  const options = checkOptions(given);
  const { labels, next, reporter } = options;
  const address = addressOf(options);
  if (!/\.[ct]sv$/i.test(labels))
    throw new InputError(`--labels names a CSV file, such as labels.csv, not "${labels}".`);
  if (next === undefined) checkOutputs({ '--labels': labels }, []);
  else warnOfIdle(options, ['port', 'host'], 'with --next');
  const { rows } = readTable(labels);
  const workspace = await openWorkspace({ ...options, reporter: withOneBar(reporter) });
  const pile = await openPile(workspace, options, rows);
  await workspace.models.release();
  if (next !== undefined)
    return { version: 1, next: nextPhotos(pile, rows, next), warnings: reporter.warnings };

  await new EditedFile(labels).tidy();
  const session = new Session(pile, workspace.fitSeed);
  const { photos, named } = session.state();
  const { createLabelHandler } = await import('@fewfold/serve');
  const { url, token, editUrl, close } = await listenWithToken(address, (access) => {
    if (!access.loopback)
      reporter.warn(`others can reach ${address.host}, and neither the photos nor the token are encrypted.`);
    return createLabelHandler(session, { ...access, onFault: faultReporter(given.reporter) });
  });
  return { version: 1, url, token, editUrl, photos, named, warnings: reporter.warnings, close: once(close) };
}

function nextPhotos(pile: Pile, rows: readonly Row[], count: number): NextPhotos['next'] {
  const assessment = pile.assess(rows);
  const asked: Asked[] = [];
  while (asked.length < Math.min(count, assessment.unnamed.length))
    asked.push(pile.questions.next(assessment, asked));
  return asked.map(({ photo }) => ({ file: photo.file, suggested: assessment.ranked(photo)[0] ?? null }));
}
