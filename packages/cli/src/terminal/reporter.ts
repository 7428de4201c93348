import type { Reporter } from '@fewfold/app';
import { printable } from './text.js';

/** Work that ends sooner than this never shows a bar, and a bar is redrawn no more often. */
const QUIET_MILLISECONDS = 150;
/** How long a log goes without a line of progress. The Python package shortens it, to show progress in a notebook. */
const LOG_MILLISECONDS = 1000 * (Number(process.env.FEWFOLD_PROGRESS_SECONDS) || 30);
const CLEAR_LINE = '\r\x1b[K';

/** Warnings and progress: one bar on a terminal, and a plain line now and then anywhere else. */
export function terminalReporter(stream: NodeJS.WriteStream = process.stderr): Reporter {
  const animated = stream.isTTY && process.env.TERM !== 'dumb';
  let drawnAt: number | undefined;
  let loggedAt = performance.now();
  const clear = (): void => {
    if (drawnAt !== undefined) stream.write(CLEAR_LINE);
    drawnAt = undefined;
  };
  return {
    warn(message) {
      clear();
      stream.write(`warning: ${printable(message)}\n`);
    },
    progress(label, total) {
      const started = performance.now();
      let done = 0;
      const standing = (now: number): string => {
        const left = ((now - started) * Math.max(0, total - done)) / done / 1000;
        return `${done}/${total}${done > 0 ? `, ${duration(left)} left` : ''}  ${printable(label)}`;
      };
      return {
        advance(steps) {
          done += steps;
          const now = performance.now();
          if (!animated && now - loggedAt >= LOG_MILLISECONDS) {
            loggedAt = now;
            stream.write(`progress: ${standing(now)}\n`);
          }
          if (!animated || now - Math.max(started, drawnAt ?? 0) < QUIET_MILLISECONDS) return;
          drawnAt = now;
          const filled = Math.round((20 * Math.min(done, total)) / total);
          const bar = '█'.repeat(filled).padEnd(20, '░');
          stream.write(CLEAR_LINE + `${bar} ${standing(now)}`.slice(0, (stream.columns || 80) - 1));
        },
        finish: clear,
      };
    },
  };
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
