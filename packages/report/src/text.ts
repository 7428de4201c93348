/** A fraction in per cent, or in points. */
export function points(fraction: number, digits = 2): string {
  const size = (100 * Math.abs(fraction)).toFixed(digits);
  return fraction < 0 && Number(size) > 0 ? `-${size}` : size;
}

export function change(fraction: number, digits = 2): string {
  const text = points(fraction, digits);
  return text.startsWith('-') ? text : `+${text}`;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return [count.toLocaleString('en'), count === 1 ? one : many].join(' ');
}

/** Names come from files. A line break or a change of direction in one would rearrange what stands around it. */
export function inert(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\ufffe\uffff]/gu, '\ufffd');
}

/** Cuts out each name's middle. Names that would then be alike are shown from where they differ. */
export function shortened(names: readonly string[], most: number): string[] {
  const all = names.map((name) => [...inert(name)]);
  const cut = (letters: readonly string[]): string =>
    (letters.length > most
      ? letters.toSpliced((most - 1) >> 1, letters.length - most + 1, '…')
      : letters
    ).join('');
  return all.map((letters) => {
    const alike = all.filter((other) => cut(other) === cut(letters));
    const differs = letters.findIndex((letter, i) => alike.some((other) => other[i] !== letter));
    return cut(differs < 0 ? letters : ['…', ...letters.slice(differs - (most >> 2))]);
  });
}
