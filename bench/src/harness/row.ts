/** What one run of one side found. */
export interface Measurement {
  /** Wall time of the work itself. */
  readonly seconds: number;
  /** A fraction, to show that both sides did the same job. */
  readonly accuracy?: number;
  /** The most resident memory, where the row is about it. */
  readonly peakBytes?: number;
}

export interface Side {
  readonly name: string;
  run(): Promise<Measurement>;
}

/** What the harness lends a row. */
export interface Bench {
  /** Every side gets this many. */
  readonly threads: number;
  /** An empty folder, removed when the row ends. */
  readonly scratch: string;
  /** A path in $FEWFOLD_SHARED. */
  shared(...parts: string[]): string;
  /** Runs `bench/peers/SCRIPT --threads N ARGS…`, whose last line of output is a `Measurement` in JSON. */
  peer(script: string, ...args: (string | number)[]): Promise<Measurement>;
}

/** One piece of work, done by fewfold and by its peers. */
export interface Contest {
  /** Name the encoder or the dataset in it. */
  readonly work: string;
  readonly ours: Side;
  readonly peers: readonly Side[];
}

/** Each file in bench/src/speed exports one as `row`. It prepares the inputs, which is not timed. */
export type Row = (bench: Bench) => Promise<Contest[]>;

export async function timed<T>(work: () => T | Promise<T>): Promise<{ seconds: number; result: T }> {
  const start = performance.now();
  const result = await work();
  return { seconds: (performance.now() - start) / 1000, result };
}
