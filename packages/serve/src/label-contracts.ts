// What the page of `label` and its server say to each other. A photo is known by its `file`, as the table has it.

export interface Question {
  readonly file: string;
  /** Why it is asked about. */
  readonly reason: 'typical' | 'doubtful' | 'unusual' | 'random' | 'review';
  /** The classes, likeliest first. It is empty until there are two to choose from. */
  readonly ranked: readonly string[];
}

export interface LabelState {
  /** The path of the table. */
  readonly table: string;
  /** Counts of the pile's photos. */
  readonly photos: number;
  readonly named: number;
  readonly skipped: number;
  /** Of the others, how many the classifier is sure of. Null while too few are named to tell. */
  readonly sure: number | null;
  /** On the photos that were drawn at random, with its 95% interval. Null until one is named. */
  readonly accuracy: {
    readonly value: number;
    readonly interval: readonly number[];
    readonly of: number;
  } | null;
  /** In the order in which they were first named. */
  readonly classes: readonly { readonly name: string; readonly named: number; readonly predicted: number }[];
  /** The first is the one to show. It is empty when every photo has an answer. */
  readonly next: readonly Question[];
  readonly canUndo: boolean;
  /** Why each photo that was left out cannot be read. */
  readonly damaged: readonly string[];
}

/** The photos of one class, the most doubtful first. */
export interface Members {
  readonly named: readonly Question[];
  readonly predicted: readonly Question[];
}

/** A change resolves once it is in the table. One that fails has changed nothing. */
export interface Labelling {
  state(): LabelState;
  /** Null skips the photo. */
  answer(file: string, label: string | null): Promise<void>;
  undo(): Promise<void>;
  /** Renaming to a class that exists merges the two. */
  renameClass(name: string, to: string): Promise<void>;
  members(name: string): Members;
  /** A JPEG of a photo of the pile, or nothing for any other file. */
  preview(file: string): Promise<Uint8Array<ArrayBuffer> | undefined>;
}
