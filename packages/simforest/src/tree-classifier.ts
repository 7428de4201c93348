import { type BinaryClassifier, differences, rowsOf } from '@fewfold/core/toolkit';
import { Arena } from './arena.js';
import { checkWidth } from './checks.js';
import { compileCircuit } from './circuit.js';
import { placeGrid } from './grid.js';
import { createLanes } from './lanes.js';
import { countOf, type Rows, rowBuffer } from './row-buffer.js';
import { treesInGraph } from './tree-graph.js';
import { probabilityOf, readTrees, sumLeaves, type Trees } from './trees.js';

/** The circuit takes as long for one row as for 512. Up to this many, walking is quicker. */
const MOST_WALKED = 16;

export async function loadTrees(bytes: Uint8Array, threads: number): Promise<BinaryClassifier> {
  const model = readTrees(bytes);
  let runCircuit: ((rows: Rows) => Promise<Float32Array>) | undefined;
  const predict = async (rows: Rows): Promise<Float32Array> => {
    checkWidth(rows, model.grid.lows.length);
    if (countOf(rows) <= MOST_WALKED) {
      const vectors = rowsOf('vectors' in rows ? differences(rows) : rows);
      return Float32Array.from(vectors, (row) => probabilityOf(model, sumLeaves(model, row)));
    }
    runCircuit ??= circuitRunner(model, threads);
    return runCircuit(rows);
  };
  return { predict, predictPairs: predict, toGraph: (graph, rows) => treesInGraph(graph, rows, model) };
}

function circuitRunner(model: Trees, threads: number): (rows: Rows) => Promise<Float32Array> {
  const arena = new Arena();
  const cols = model.grid.lows.length;
  const { gates, outputs, offset, wireBytes } = compileCircuit(model);
  const grid = placeGrid(arena, model.grid);
  const circuit = arena.record(...grid, arena.copy(gates), arena.copy(outputs), outputs.length / 3);
  // Jobs are whole blocks of the circuit: enough to repay a message to a worker, and fewer when rows are long.
  const rowsPerJob = cols > 2048 ? 512 : 2048;
  const lanes = createLanes(arena, threads, rowsPerJob, () => ({
    place: rowBuffer(arena, rowsPerJob, cols),
    sums: arena.array(Int32Array, rowsPerJob),
    scratch: arena.array(Uint8Array, 16384 + wireBytes),
  }));
  return async (rows) => {
    const probabilities = new Float32Array(countOf(rows));
    await lanes(countOf(rows), async ({ start, end, call }, { place, sums, scratch }) => {
      sums.fill(offset);
      await call('runCircuit', circuit, place(rows, start, end), end - start, sums, scratch);
      for (let row = start; row < end; row++) probabilities[row] = probabilityOf(model, sums[row - start]);
    });
    return probabilities;
  };
}
