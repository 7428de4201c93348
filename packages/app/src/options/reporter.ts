import { type Reporter, silentReporter } from '@fewfold/core';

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
