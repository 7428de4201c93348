/**
 * What is done to an image after preprocessing. `shift` moves it down and to the right by a sixteenth of its sides,
 * and `shift-back` the other way; the border is reflected.
 */
export const VIEWS = ['plain', 'mirror', 'shift', 'shift-back', 'mirror-shift', 'mirror-shift-back'] as const;

export type View = (typeof VIEWS)[number];
