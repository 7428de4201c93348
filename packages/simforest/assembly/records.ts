// What stays the same over many calls. `Arena.record` writes the fields, in this order.

/** See src/grid.ts. */
export class Grid {
  lows: usize;
  scales: usize;
  cols: i32;
  bins: i32;
}

/** See src/circuit.ts. */
export class Circuit extends Grid {
  gates: usize;
  outputs: usize;
  outputCount: i32;
}

/** A binned training set. */
export class Table extends Grid {
  /** [cols][stride] bytes. */
  columns: usize;
  stride: i32;
  rows: i32;
}

export class Forest extends Table {
  labels: usize;
  maxFeatures: i32;
  minLeaf: i32;
  /** Takes every row once and one random cut per column, and not a bootstrap sample and each column's best cut. */
  extra: bool;
}
