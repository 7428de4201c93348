import { EditedFile, once, silentReporter } from '@fewfold/core';
import type { Limits } from '@fewfold/serve';
import { readBundleFile } from '../bundle/bundle-file.js';
import { openClassifier } from '../bundle/load-bundle.js';
import { classifierFromBundle } from '../bundle/source.js';
import { warnOfThreshold } from '../classifier/support-classifier.js';
import { optionsChecker } from '../options/check-options.js';
import { RUN, type RunOptions, threadsOf } from '../options/common.js';
import { flag, type OptionsOf, object, type Rule, text, texts } from '../options/rules.js';
import { openEditor } from './editor.js';
import { ADDRESS, type Address, addressOf, listenWithToken } from './listen.js';
import { handlerSettings } from './settings.js';

const SERVE = {
  bundle: text,
  /** Lets whoever has the token change the classes. Each change is saved to the bundle. */
  edit: flag,
  /** Modules to import plug-ins from, for a bundle that needs them. */
  pluginModules: texts,
  limits: object as Rule<Partial<Limits>>,
};

export interface ServeOptions extends RunOptions, Address, OptionsOf<typeof SERVE, 'bundle'> {}

const checkOptions = optionsChecker<ServeOptions>('serve', { ...RUN, ...ADDRESS, ...SERVE }, ['bundle']);

export interface Server {
  readonly version: 1;
  /** With no slash at its end. */
  readonly url: string;
  /** With `edit`: what an edit must send, as `Authorization: Bearer TOKEN`. */
  readonly token?: string;
  /** With `edit`: the page, with the token in its fragment. */
  readonly editUrl?: string;
  /** As they were at the start. */
  readonly classes: readonly string[];
  readonly warnings: readonly string[];
  /** Takes no more connections, answers the requests under way, and closes the classifier. */
  close(): Promise<void>;
}

/** Puts a bundle behind HTTP. It resolves once the server is listening. */
export async function serve(given: ServeOptions): Promise<Server> {
  const options = checkOptions(given);
  const { bundle, reporter } = options;
  const address = addressOf(options);
  const settings = handlerSettings(threadsOf(options), options.limits, given.reporter);
  // Requests overlap, and a bar of progress for each would tell nothing.
  const run = { ...options, reporter: { ...silentReporter, warn: reporter.warn } };
  const { createHandler } = await import('@fewfold/serve');
  const file = options.edit && new EditedFile(bundle, await readBundleFile(bundle));
  const first = await classifierFromBundle(bundle, run);
  const { classifier, inTurn } = openClassifier(first, reporter);
  const editor = file ? await openEditor(file, first.parts, inTurn, reporter) : undefined;
  warnOfThreshold(classifier.calibration, reporter);

  const { url, token, editUrl, close } = await listenWithToken(address, (access) => {
    if (!access.loopback) {
      reporter.warn(
        `anyone who can reach ${address.host} can use the classifier, and nothing is encrypted` +
          `${editor ? ', not even the token for editing' : ''}.`,
      );
    }
    return createHandler(classifier, { ...settings, editing: editor && { editor, ...access } });
  }).catch(async (error) => {
    await classifier.close();
    throw error;
  });
  return {
    version: 1,
    url,
    ...(editor && { token, editUrl }),
    classes: classifier.classes,
    warnings: reporter.warnings,
    close: once(async () => {
      await close();
      await classifier.close();
    }),
  };
}
