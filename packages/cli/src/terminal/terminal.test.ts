import { afterEach, expect, it, vi } from 'vitest';
import { terminalReporter } from './reporter.js';
import { table } from './table.js';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function outputOn(isTTY, seconds = 10) {
  vi.useFakeTimers();
  vi.stubEnv('TERM', 'xterm');
  let text = '';
  const write = (more) => {
    text += more;
  };
  const reporter = terminalReporter({ isTTY, columns: 80, write });
  const progress = reporter.progress('work', 100);
  vi.advanceTimersByTime(1000 * seconds);
  progress.advance(25);
  progress.advance(1);
  reporter.warn('mind \x1b[2J');
  progress.finish();
  return text;
}

it('draws a bar with the time left on a terminal, and clears it for a warning', () => {
  expect(outputOn(true)).toBe(
    '\r\x1b[K█████░░░░░░░░░░░░░░░ 25/100, 30 s left  work\r\x1b[Kwarning: mind \\u001b[2J\n',
  );
});

it('writes a plain line of progress into a pipe, but only now and then', () => {
  expect(outputOn(false, 25)).toBe('warning: mind \\u001b[2J\n');
  expect(outputOn(false, 40)).toBe('progress: 25/100, 2 min left  work\nwarning: mind \\u001b[2J\n');
});

it('wraps long names within 100 columns, and loses none of them', () => {
  const lines = table(['Name', 'Figure'], [['x'.repeat(250), '12.34']], 'lr');
  expect(Math.max(...lines.map(({ length }) => length))).toBe(100);
  expect(lines.join('').match(/x/g)).toHaveLength(250);
});
