import type { Reporter } from '@fewfold/core';

/**
 * Lets one bar stand for a job of many steps. Each step reports progress of its own, which says nothing of the time
 * that is left. So work that is given `quiet` shows its progress only until the job has a step to estimate from.
 */
export function wholeJob(reporter: Reporter): { quiet: Reporter; progress: Reporter['progress'] } {
  let isUnderWay = false;
  return {
    quiet: {
      warn: (message) => reporter.warn(message),
      progress: (label, total) =>
        isUnderWay ? { advance() {}, finish() {} } : reporter.progress(label, total),
    },
    progress(label, total) {
      const progress = reporter.progress(label, total);
      return {
        advance(steps) {
          isUnderWay = true;
          progress.advance(steps);
        },
        finish() {
          isUnderWay = false;
          progress.finish();
        },
      };
    },
  };
}
