/** An image: a file, a zip entry or bytes in memory. It shows no path, so that a label cannot leak through it. */
export interface ImageRef {
  /** Tells images apart. It says nothing of class or listing order. */
  readonly id: number;
}
