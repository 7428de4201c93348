import { inert } from './text.js';

/** HTML or SVG that is safe to insert as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

/** `false` and `undefined` leave nothing, for parts that are there on a condition. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

/** A template in which every string is text, between tags or in a quoted attribute. Indentation is dropped. */
export function markup(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(parts.map((part, i) => part.replace(/\n +/g, '\n') + sourceOf(values[i])).join(''));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === undefined || content === false) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return inert(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
