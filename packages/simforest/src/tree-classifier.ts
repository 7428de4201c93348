import { type BinaryClassifier, differences, inLanes, rowsOf } from '@fewfold/core/toolkit';
import { Arena, lanesFor, oneAtATime, roundUp, spans } from './arena.js';
import { checkWidth } from './checks.js';
import { compileCircuit } from './circuit.js';
import { placeGrid } from './grid.js';
import { countOf, RowBuffer, type Rows } from './row-buffer.js';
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
    runCircuit ??= oneAtATime(circuitRunner(model, threads));
    return runCircuit(rows);
  };
  return { predict, predictPairs: predict, toGraph: (graph, rows) => treesInGraph(graph, rows, model) };
}

function circuitRunner(model: Trees, threads: number): (rows: Rows) => Promise<Float32Array> {
  const arena = new Arena();
  const { bins, lows } = model.grid;
  const { offset, wireBytes, ...circuit } = compileCircuit(model);
  const [gates, outputs] = [arena.copy(circuit.gates), arena.copy(circuit.outputs)];
  const shared = [placeGrid(arena, model.grid), roundUp(lows.length, 16), bins, gates, outputs];
  // Jobs are whole blocks of the circuit: enough to repay a message to a worker, and fewer when rows are long.
  const rowsPerJob = lows.length > 2048 ? 512 : 2048;
  const createLane = () => ({
    buffer: new RowBuffer(arena, rowsPerJob, lows.length),
    sums: arena.array(Int32Array, rowsPerJob),
  });
  const createScratch = () => [wireBytes, 16384].map((bytes) => arena.array(Uint8Array, bytes));
  const lanes: ReturnType<typeof createLane>[] = [];
  const scratches: Uint8Array[][] = [];
  return async (rows) => {
    const probabilities = new Float32Array(countOf(rows));
    const jobs = spans(probabilities.length, rowsPerJob);
    const workers = Math.min(threads, jobs.length);
    await inLanes(jobs, lanesFor(workers), async ([start, end], lane) => {
      lanes[lane] ??= createLane();
      scratches[lane % workers] ??= createScratch();
      const { buffer, sums } = lanes[lane];
      const [wires, scratch] = scratches[lane % workers];
      buffer.fill(rows, start, end);
      sums.fill(offset);
      await arena.run(lane, workers, 'runCircuit', [
        [buffer.operands, end - start, ...shared, outputs.length / 3, wires, sums, scratch],
      ]);
      for (let row = start; row < end; row++) probabilities[row] = probabilityOf(model, sums[row - start]);
    });
    return probabilities;
  };
}
