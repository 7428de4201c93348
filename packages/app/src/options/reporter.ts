import { type Progress, type Reporter, silentReporter } from '@fewfold/core';

export interface Warnings extends Reporter {
  readonly warnings: readonly string[];
}

const collectors = new WeakSet<Reporter>();

/** Passes each warning on once, and keeps it for the result. */
export function collecting(reporter: Reporter = silentReporter): Warnings {
  if (collectors.has(reporter)) return reporter as Warnings;
  const warnings: string[] = [];
  const collector: Warnings = {
    warnings,
    progress: (label, total) => reporter.progress(label, total),
    warn(message) {
      if (warnings.includes(message)) return;
      warnings.push(message);
      reporter.warn(message);
    },
  };
  collectors.add(collector);
  return collector;
}

/**
 * Lets one bar stand for a job of many steps. Each step reports progress of its own, which says nothing of the time
 * that is left. So once a bar has advanced, those that start before it finishes are hidden.
 */
export function withOneBar(reporter: Reporter): Reporter {
  let underWay: Progress | undefined;
  return {
    warn: (message) => reporter.warn(message),
    progress(label, total) {
      if (underWay) return silentReporter.progress(label, total);
      const bar = reporter.progress(label, total);
      return {
        advance(steps) {
          underWay ??= bar;
          bar.advance(steps);
        },
        finish() {
          if (underWay === bar) underWay = undefined;
          bar.finish();
        },
      };
    },
  };
}
