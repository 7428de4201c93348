import { messageOf, type Reporter } from '@fewfold/core';
import type { HandlerSettings, Limits } from '@fewfold/serve';
import { VERSION } from '../workspace/version.js';
import { limitsOf } from './limits.js';
import { pixelsOf } from './pixels.js';

/** What `serve` and `createHandler` have in common. */
export function handlerSettings(
  threads: number,
  limits?: Partial<Limits>,
  reporter?: Reporter,
): HandlerSettings {
  return {
    limits: limitsOf(limits),
    pixelsOf,
    // Two a thread, so that a worker's next call is waiting when it ends one.
    lanes: 2 * threads,
    version: VERSION,
    // A client knows nothing of the scorer or of the batch that it joined.
    reword: (message) =>
      message.replace(/^.*?(?=cannot read image ")/, '').replace('image "(bytes in memory)"', 'the image'),
    onFault: faultReporter(reporter),
  };
}

export function faultReporter(reporter?: Reporter): HandlerSettings['onFault'] {
  return (error) =>
    reporter ? reporter.warn(`a request failed: ${messageOf(error)}`) : console.error(error);
}
