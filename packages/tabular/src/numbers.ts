/** The decimal mark. The other one of the two, a space or an apostrophe may group thousands. */
export type DecimalMark = '.' | ',';

const PLAIN = /^-?\d+(\.\d+)?$/;
const FORMS = { '.': formOf('\\.', ','), ',': formOf(',', '\\.') };

function formOf(mark: string, group: string): RegExp {
  const whole = `\\d+|[1-9]\\d{0,2}(?:[${group}\\s'’]\\d{3})+`;
  return new RegExp(`^([-+−]?)(?=${mark}?\\d)(${whole})?(?:${mark}(\\d*))?(e[-+]?\\d+)?\\s?(%?)$`, 'i');
}

/** A cell's value under one decimal mark, or NaN. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  if (mark === '.' && PLAIN.test(cell)) return Number(cell);
  const match = FORMS[mark].exec(cell);
  if (!match) return Number.NaN;
  const [, sign, whole = '0', fraction = '', exponent = '', percent] = match;
  const value = Number(`${sign.replace('−', '-')}${whole.replace(/\D/g, '')}.${fraction}${exponent}`);
  return percent ? value / 100 : value;
}

/** The mark that a cell proves, `either` where the two give different numbers (1,234), or else nothing. */
export function markOf(cell: string): DecimalMark | 'either' | undefined {
  if (!cell.includes('.') && !cell.includes(',')) return undefined;
  const [point, comma] = [FORMS['.'].test(cell), FORMS[','].test(cell)];
  if (point) return comma ? 'either' : '.';
  return comma ? ',' : undefined;
}
