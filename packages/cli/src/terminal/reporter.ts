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
      const job: Job = { label, total, started: performance.now(), done: 0 };
      return {
        advance(steps) {
          job.done += steps;
          const now = performance.now();
          if (!animated && now - loggedAt >= LOG_MILLISECONDS) {
            loggedAt = now;
            stream.write(`progress: ${standingOf(job, now)}\n`);
          }
          if (!animated || now - Math.max(job.started, drawnAt ?? 0) < QUIET_MILLISECONDS) return;
          drawnAt = now;
          stream.write(CLEAR_LINE + barOf(job, now).slice(0, (stream.columns || 80) - 1));
        },
        finish: clear,
      };
    },
  };
}

function barOf(job: Job, now: number): string {
  const filled = Math.round((20 * Math.min(job.done, job.total)) / job.total);
  return `${'█'.repeat(filled)}${'░'.repeat(20 - filled)} ${standingOf(job, now)}`;
}

function standingOf({ label, total, started, done }: Job, now: number): string {
  const left =
    done > 0 ? `, ${duration(((now - started) * Math.max(0, total - done)) / done / 1000)} left` : '';
  return `${done}/${total}${left}  ${printable(label)}`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
