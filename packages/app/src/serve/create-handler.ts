import { InputError, once, type Reporter } from '@fewfold/core';
import type { Authorize, Handler, Limits, Served } from '@fewfold/serve';
import { callback, object, optionsChecker, text } from '../options/check-options.js';
import { threadsOf } from '../options/common.js';
import { handlerSettings } from './settings.js';

export interface HandlerOptions {
  /**
   * Sees every request before its body is read, and must not read it. Only true lets the request in. A Response is
   * sent as it is, and anything else gets 403.
   */
  readonly authorize?: Authorize;
  /** Such as `/pets`, for a server that passes paths on whole. */
  readonly prefix?: string;
  readonly limits?: Partial<Limits>;
  /** Is warned of each failure that is not the client's fault. Default: `console.error`. */
  readonly reporter?: Reporter;
}

const checkOptions = optionsChecker<HandlerOptions>('createHandler', {
  authorize: callback,
  prefix: text,
  limits: object,
  reporter: object,
});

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
