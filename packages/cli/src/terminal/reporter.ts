import type { Reporter } from '@fewfold/app';
import { printable } from './text.js';

interface Job {
  readonly label: string;
  readonly total: number;
  readonly started: number;
  done: number;
}

/** Work that ends sooner than this never shows a bar, and a bar is redrawn no more often. */
const QUIET_MILLISECONDS = 150;
const CLEAR_LINE = '\r\x1b[K';

/** Warnings, and on a terminal one progress bar with the time left. Into a pipe it writes warnings only. */
export function terminalReporter(stream: NodeJS.WriteStream = process.stderr): Reporter {
  const animated = stream.isTTY && process.env.TERM !== 'dumb';
  let drawnAt: number | undefined;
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
      const job: Job = { label, total, started: performance.now(), done: 0 };
      return {
        advance(steps) {
          job.done += steps;
          const now = performance.now();
          if (!animated || now - Math.max(job.started, drawnAt ?? 0) < QUIET_MILLISECONDS) return;
          drawnAt = now;
          stream.write(CLEAR_LINE + barOf(job, now).slice(0, (stream.columns || 80) - 1));
        },
        finish: clear,
      };
    },
  };
}

function barOf({ label, total, started, done }: Job, now: number): string {
  const filled = Math.round((20 * Math.min(done, total)) / total);
  const left =
    done > 0 ? `, ${duration(((now - started) * Math.max(0, total - done)) / done / 1000)} left` : '';
  return `${'█'.repeat(filled)}${'░'.repeat(20 - filled)} ${done}/${total}${left}  ${printable(label)}`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
