import { ConflictError, createRandom, InputError, unknownName } from '@fewfold/core';
import type { Labelling, LabelState, Members, Question } from '@fewfold/serve';
import pLimit from 'p-limit';
import { classKey } from '../classifier/support.js';
import type { Assessment, Photo } from './assessment.js';
import type { Pile } from './pile.js';
import { previewOf } from './preview.js';
import type { Asked } from './questions.js';
import { type How, type Row, readTable, type Table } from './table.js';

/** So many questions wait, so that the page has their photos before they are needed. */
const AHEAD = 5;
/** One question in so many is drawn at random, for the estimate. */
const RANDOM_EVERY = 4;
const MOST_UNDONE = 200;

/** The rows before a change, and the question that it answered. */
type Change = { rows: readonly Row[]; asked?: Asked };

/** One person at work on a pile. Nothing counts as answered until it is in the table. */
export class Session implements Labelling {
  readonly #inTurn = pLimit(1);
  /** The order in which photos are drawn at random. It has nothing to do with the sample that the others come from. */
  readonly #drawn: readonly Photo[];
  #table!: Table;
  #rows: readonly Row[] = [];
  #assessment!: Assessment;
  #waiting: Asked[] = [];
  #history: Change[] = [];

  constructor(
    private readonly pile: Pile,
    fitSeed: number,
  ) {
    this.#drawn = createRandom(fitSeed, 'pile/random').shuffle([...pile.photos]);
    this.#load();
  }

  state(): LabelState {
    const { pile } = this;
    const assessment = this.#assessment;
    const predicted = [...assessment.classes].map(() => 0);
    for (const { label } of assessment.guesses().values()) predicted[label]++;
    const named = assessment.answers.filter(({ photo }) => photo.isInPile).length;
    return {
      table: pile.table,
      photos: pile.photos.length,
      named,
      skipped: pile.photos.length - named - assessment.unnamed.length,
      sure: assessment.sure(),
      accuracy: assessment.accuracy(),
      classes: [...assessment.classes].map(([name, { length }], i) => ({
        name,
        named: length,
        predicted: predicted[i],
      })),
      next: this.#waiting.map((asked) => this.#questionOf(asked)),
      canUndo: this.#lastChange() !== undefined,
      damaged: pile.damaged,
    };
  }

  answer(file: string, name: string | null): Promise<void> {
    return this.#inTurn(async () => {
      const photo = this.pile.photoAt(file);
      if (!photo) throw new InputError(`the pile has no photo "${file}".`);
      const asked = this.#waiting.find((each) => each.photo === photo) ?? { photo, reason: 'review' };
      const isOwn = (row: Row) => this.pile.photoAt(row.file) === photo;
      const old = this.#rows.find(isOwn);
      const label = name === null ? '' : this.#spelt(name);
      const how: How = name === null ? 'skipped' : asked.reason === 'random' ? 'random' : 'chosen';
      // A correction does not change how the photo came to be asked about.
      const said = old?.label && label ? { label } : { label, how };
      const rows = old
        ? this.#rows.map((row) => (isOwn(row) ? { ...row, ...said } : row))
        : [...this.#rows, { file: photo.file, label, how }];
      await this.#change(rows, asked);
    });
  }

  renameClass(name: string, to: string): Promise<void> {
    return this.#inTurn(async () => {
      this.#checkClass(name);
      // As it was typed: the page asks before a merge, and knows only of names that are exactly alike.
      const label = to.trim().normalize();
      await this.#change(this.#rows.map((row) => (row.label === name ? { ...row, label } : row)));
    });
  }

  undo(): Promise<void> {
    return this.#inTurn(async () => {
      const last = this.#lastChange();
      if (!last) throw new InputError('there is nothing to undo.');
      await this.#save(last.rows);
      this.#history.pop();
      if (last.asked) this.#waiting.unshift(last.asked);
      this.#assess(last.rows);
    });
  }

  members(name: string): Members {
    const assessment = this.#assessment;
    const label = this.#checkClass(name);
    const doubtfulFirst = (photos: { photo: Photo; margin: number }[]): Question[] =>
      photos
        .sort((a, b) => a.margin - b.margin)
        .map(({ photo }) => this.#questionOf({ photo, reason: 'review' }));
    const named = (assessment.classes.get(name) ?? []).filter(({ photo }) => photo.isInPile);
    const predicted = [...assessment.guesses()].filter(([, guess]) => guess.label === label);
    return {
      named: doubtfulFirst(named.map((answer) => ({ ...answer, margin: assessment.marginOf(answer) }))),
      predicted: doubtfulFirst(predicted.map(([photo, { margin }]) => ({ photo, margin }))),
    };
  }

  async preview(file: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
    const photo = this.pile.photoAt(file);
    return photo && previewOf(photo.image);
  }

  async #change(rows: readonly Row[], asked?: Asked): Promise<void> {
    // A request that is sent twice is one change.
    if (JSON.stringify(rows) === JSON.stringify(this.#rows)) return;
    await this.#save(rows);
    this.#history = [...this.#history.slice(1 - MOST_UNDONE), { rows: this.#rows, asked }];
    this.#assess(rows);
  }

  async #save(rows: readonly Row[]): Promise<void> {
    await this.#table.save(rows).catch((error) => {
      if (!(error instanceof ConflictError)) throw error;
      try {
        this.#load();
        error.message += ' It has been read again, so please repeat your answer.';
      } catch (fault) {
        error.message += ` Now fewfold ${(fault as Error).message}`;
      }
      throw error;
    });
  }

  #load(): void {
    this.#table = readTable(this.pile.table);
    this.#history = [];
    this.#assess(this.#table.rows);
  }

  /** Takes these rows as the state, and fills the line of questions up again. */
  #assess(rows: readonly Row[]): void {
    const assessment = this.pile.assess(rows);
    [this.#rows, this.#assessment] = [rows, assessment];
    const open = new Set(assessment.unnamed);
    this.#waiting = this.#waiting.filter(({ photo }) => open.delete(photo));
    while (this.#waiting.length < AHEAD && open.size > 0) {
      const randoms =
        assessment.answers.filter(({ isRandom }) => isRandom).length +
        this.#waiting.filter(({ reason }) => reason === 'random').length;
      const isDue = RANDOM_EVERY * (randoms + 1) <= assessment.answers.length + this.#waiting.length + 1;
      // A table that came with many names and no random ones catches up at every other question.
      const asked =
        isDue && this.#waiting.at(-1)?.reason !== 'random'
          ? ({ photo: this.#drawn.find((photo) => open.has(photo)) as Photo, reason: 'random' } as const)
          : this.pile.questions.next(assessment, this.#waiting);
      open.delete(asked.photo);
      this.#waiting.push(asked);
    }
  }

  /** From before this run, the last row can be undone if the page wrote it and nobody has added to it. */
  #lastChange(): Change | undefined {
    const [change, row] = [this.#history.at(-1), this.#rows.at(-1)];
    if (change || !row?.how) return change;
    const photo = this.pile.photoAt(row.file);
    if (!photo || row.cells?.some((cell) => ![row.file, row.label, row.how, ''].includes(cell)))
      return undefined;
    return {
      rows: this.#rows.slice(0, -1),
      asked: { photo, reason: row.how === 'random' ? 'random' : 'review' },
    };
  }

  #questionOf({ photo, reason }: Asked): Question {
    return { file: photo.file, reason, ranked: this.#assessment.ranked(photo).slice(0, 9) };
  }

  /** As the class is spelt already, if there is one. */
  #spelt(given: string): string {
    const name = given.trim().normalize();
    const names = this.#rows.map(({ label }) => label).filter(Boolean);
    return names.includes(name) ? name : (names.find((each) => classKey(each) === classKey(name)) ?? name);
  }

  #checkClass(name: string): number {
    const names = [...this.#assessment.classes.keys()];
    if (!names.includes(name)) throw new InputError(unknownName('class', name, names));
    return names.indexOf(name);
  }
}
