import { InputError, once, type Reporter } from '@fewfold/core';
import type { Authorize, Handler, Limits, Served } from '@fewfold/serve';
import { optionsChecker } from '../options/check-options.js';
import { threadsOf } from '../options/common.js';
import { callback, type OptionsOf, object, type Rule, text } from '../options/rules.js';
import { handlerSettings } from './settings.js';

const HANDLER = {
  /**
   * Sees every request before its body is read, and must not read it. Only true lets the request in. A Response is
   * sent as it is, and anything else gets 403.
   */
  authorize: callback as Rule<Authorize>,
  /** Such as `/pets`, for a server that passes paths on whole. */
  prefix: text,
  limits: object as Rule<Partial<Limits>>,
  /** Is warned of each failure that is not the client's fault. Default: `console.error`. */
  reporter: object as Rule<Reporter>,
};

export interface HandlerOptions extends OptionsOf<typeof HANDLER> {}

const checkOptions = optionsChecker<HandlerOptions>('createHandler', HANDLER);

/** The routes and the page of `serve`, without editing, for a server of your own. */
export function createHandler(classifier: Served, given: HandlerOptions = {}): Handler {
  const { authorize, prefix, limits } = checkOptions(given);
  if (typeof classifier?.classifyEach !== 'function')
    throw new InputError('createHandler takes a classifier, such as that of "await loadBundle(path)".');
  if (prefix !== undefined && !/^(\/[\w.~-]+)*\/?$/.test(prefix))
    throw new InputError(`the prefix must be a plain path, such as "/pets", not "${prefix}".`);
  const settings = { ...handlerSettings(threadsOf({}), limits, given.reporter), authorize, prefix };
  const load = once(async () => (await import('@fewfold/serve')).createHandler(classifier, settings));
  return async (request) => (await load())(request);
}
