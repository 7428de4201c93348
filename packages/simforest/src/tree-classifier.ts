import { type BinaryClassifier, differences, inLanes, rowsOf } from '@fewfold/core/toolkit';
import { checkWidth } from './checks.js';
import { compileCircuit } from './circuit.js';
import { placeGrid } from './grid.js';
import { countOf, Inbox, type Rows } from './inbox.js';
import { treesInGraph } from './tree-graph.js';
import { probabilityOf, readTrees, sumLeaves, type Trees } from './trees.js';
import { lanesFor, oneAtATime, roundUp, spans, Workspace } from './workspace.js';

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
  const workspace = new Workspace();
  const { bins, lows } = model.grid;
  const { offset, wireBytes, ...circuit } = compileCircuit(model);
  const [gates, outputs] = [workspace.copy(circuit.gates), workspace.copy(circuit.outputs)];
  const shared = [placeGrid(workspace, model.grid), roundUp(lows.length, 16), bins, gates, outputs];
  // Jobs are whole blocks of the circuit: enough to repay a message to a worker, and fewer when rows are long.
  const rowsPerJob = lows.length > 2048 ? 512 : 2048;
  const createLane = () => ({
    inbox: new Inbox(workspace, rowsPerJob, lows.length),
    sums: workspace.array(Int32Array, rowsPerJob),
  });
  const createScratch = () => [wireBytes, 16384].map((bytes) => workspace.array(Uint8Array, bytes));
  const lanes: ReturnType<typeof createLane>[] = [];
  const scratches: Uint8Array[][] = [];
  return async (rows) => {
    const probabilities = new Float32Array(countOf(rows));
    const jobs = spans(probabilities.length, rowsPerJob);
    const workers = Math.min(threads, jobs.length);
    await inLanes(jobs, lanesFor(workers), async ([start, end], lane) => {
      lanes[lane] ??= createLane();
      scratches[lane % workers] ??= createScratch();
      const { inbox, sums } = lanes[lane];
      const [wires, scratch] = scratches[lane % workers];
      inbox.fill(rows, start, end);
      sums.fill(offset);
      await workspace.run(lane, workers, 'runCircuit', [
        [inbox.operands, end - start, ...shared, outputs.length / 3, wires, sums, scratch],
      ]);
      for (let row = start; row < end; row++) probabilities[row] = probabilityOf(model, sums[row - start]);
    });
    return probabilities;
  };
}
