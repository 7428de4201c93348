import {
  compareScores,
  createRandom,
  type Finding,
  InputError,
  type Scorer,
  type SupportSet,
} from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { classifierGraph, decodeImage, type OnnxEncoder, openGraph } from '@fewfold/vision';
import { batchOf, generatedImages, ownSize } from '../export/generated-images.js';
import type { Workspace } from '../workspace/workspace.js';

/** A rounding can turn a tree of a forest, so a graph is held less closely than two runs of one scorer. */
const TOLERANCE = 0.02;

/** Runs the graph that `toGraph` writes, and compares its scores with those of `score`. */
export async function checkGraph(
  workspace: Workspace,
  scorer: Scorer,
  support: SupportSet,
): Promise<Finding> {
  if (scorer.model.traits?.transductive) return { status: 'skipped', message: 'it is transductive' };
  const classifier = await scorer.unguarded.adapt(support);
  if (!classifier.toGraph)
    return { status: 'skipped', message: 'it has no "toGraph" method, which only export needs' };
  const labels = Array.from({ length: support.way }, (_, label) => `${label}`);
  let bytes: Uint8Array;
  try {
    bytes = await classifierGraph(labels, async (graph) => {
      const scores = (await classifier.toGraph?.(graph)) as string;
      const best = graph.node('ReduceMax', [scores, [1]], { keepdims: 0 });
      return { probabilities: scores, known: graph.node('Equal', [best, best]) };
    });
  } catch (error) {
    // Such as a member or an encoder that cannot be exported.
    if (!(error instanceof InputError)) throw error;
    return { status: 'skipped', message: error.message };
  }
  const [encoder] = (await scorer.encoders()) as OnnxEncoder[];
  const queries = generatedImages(ownSize(encoder?.inspection.feed.plan), createRandom(0, 'export'));
  const images = batchOf(await Promise.all(queries.map((query) => decodeImage(sourceOf(query)))));
  const graph = await openGraph(`the graph of "${scorer.name}"`, bytes, workspace);
  const { shape, data } = (await graph.run({ images })).probabilities;
  const found = { rows: shape[0], cols: shape[1], data };
  const expected = await classifier.score(queries);
  return compareScores(found, expected, '"toGraph" differs from "score"', 'They must agree.', TOLERANCE);
}
