// Finds the inner layers worth reading in any graph: the ends of its stages.
import {
  createRandom,
  InputError,
  type Layer,
  type LayerReading,
  sizeOfShape,
  type Tensor,
  unknownName,
} from '@fewfold/core';
import {
  type Bottleneck,
  bottlenecksOf,
  cutModel,
  type Layout,
  layoutOf,
  type ModelProto,
} from '@fewfold/onnx';
import { imageShape } from '../onnx/image-input.js';
import type { Model } from '../onnx/model.js';
import type { Inspection } from './inspect.js';
import { isTokens, likelyLayout, pool, type Readout } from './pool.js';

export interface FoundLayer extends Layer {
  readonly layout?: Layout;
}

type Graph = ModelProto['graph'];
type Candidate = FoundLayer & Bottleneck & { readonly data: Float32Array };

/** These make the middle of a block, before its activation, or only move values about. */
const UNFINISHED = /Conv|MatMul|Gemm|BatchNorm|Pad|Transpose|Reshape|Cast|Identity|^(Dynamic)?Quantize/;
const MOST_MAPS = 4;
/** A class token, and perhaps registers, come before the patches. */
const MOST_EXTRA_TOKENS = 9;
/** How deep into a transformer its blocks are read. */
const DEPTHS = [0.5, 0.75, 1];

/** Runs the graph once on noise, with every bottleneck as an output, to learn their shapes. */
export async function findLayers(model: Model, inspection: Inspection): Promise<FoundLayer[]> {
  const { feed, readout, batchSize, fixedBatch } = inspection;
  const { graph } = cutModel(model.proto(), [readout.output]);
  const bottlenecks = bottlenecksOf(graph, feed.input);
  const shape = [fixedBatch ? batchSize : 2, ...imageShape(feed)];
  const random = createRandom(0, 'layers');
  const white = feed.plan.raw ? 255 : 1;
  const noise = new Float32Array(sizeOfShape(shape)).map(() => white * random.next());
  const names = [readout.output, ...bottlenecks.map(({ name }) => name)];
  let tensors: Record<string, Tensor>;
  try {
    tensors = await model.cutTo(names).run({ [feed.input]: { shape, data: noise } });
  } catch (error) {
    // The graph itself runs, so it only keeps its insides to itself.
    if (error instanceof InputError) return [];
    throw error;
  }

  const first = ({ shape: [, ...own], data }: Tensor): Tensor => ({
    shape: own,
    data: data.subarray(0, data.length / shape[0]),
  });
  const candidates = bottlenecks.flatMap(({ name, op }): Candidate | [] => {
    if (tensors[name].shape[0] !== shape[0] || tensors[name].shape.length > 4) return [];
    const { shape: own, data } = first(tensors[name]);
    const tensor = { name, op, shape: own, data };
    if (own.includes(data.length)) return { ...tensor, kind: 'vector', channels: data.length };
    if (isTokens(own))
      return { ...tensor, kind: 'tokens', channels: own[1], grid: patchesOf(own[0], feed.plan) };
    if (own.length < 3) return [];
    const layout = layoutOf(graph, name) ?? likelyLayout(own, feed.plan);
    const [channels, height, width] = layout === 'channels-last' ? [own[2], own[0], own[1]] : own;
    return { ...tensor, kind: 'map', layout, channels, grid: [height, width] };
  });
  const embedding = pool(first(tensors[readout.output]), readout);
  const isNew = ({ data }: Candidate) =>
    data.length !== embedding.length || data.some((x, i) => x !== embedding[i]);
  return choose(candidates, graph)
    .filter(isNew)
    .map(({ op: _op, data: _data, ...layer }) => layer);
}

/** The largest grid of the image's proportions that these tokens can hold, if it leaves few of them over. */
function patchesOf(tokens: number, image: { height: number; width: number }): Layer['grid'] {
  for (let height = tokens; height > 1; height--) {
    const width = Math.round((height * image.width) / image.height);
    const extra = tokens - height * width;
    if (extra >= 0) return extra <= MOST_EXTRA_TOKENS ? [height, width] : undefined;
  }
  return undefined;
}

/** The last map at each resolution, a few blocks of a transformer, and the last vector of each width. */
function choose(candidates: readonly Candidate[], graph: Graph): Candidate[] {
  const ofKind = (kind: Layer['kind']) => candidates.filter((each) => each.kind === kind);
  const lastOfEach = (all: readonly Candidate[], keyOf: (each: Candidate) => number) => [
    ...new Map(all.map((each) => [keyOf(each), each])).values(),
  ];
  const finished = ofKind('map').filter(({ op }) => !UNFINISHED.test(op));
  const stages = lastOfEach(finished, ({ data, channels }) => data.length / channels);
  const maps = stages.slice(-MOST_MAPS);
  // A block ends in a sum with its own input. The bias of a normalisation that is spelt out follows a product.
  const blocks = ofKind('tokens').filter(({ op }, i, all) => op === 'Add' && all[i - 1]?.op !== 'Mul');
  const spaced = DEPTHS.map((depth) => blocks[Math.round(depth * (blocks.length - 1))]);
  const lastMap = maps.at(-1)?.data.length;
  const vectors = lastOfEach(ofKind('vector'), ({ channels }) => channels).filter(
    ({ channels }) => channels !== lastMap,
  );
  const chosen = new Set([...maps, ...spaced, ...vectors.slice(-3)]);
  // Each block has two sums, and the first of all may be that with the position embeddings.
  const sums = blocks.length + (endsInAttention(graph, blocks) ? 1 : 0);
  const count = Math.max(1, Math.floor(sums / 2));
  const depthOf = (each: Candidate): Layer['depth'] => {
    const isPatchEmbedding = stages.length === 1 && blocks.length > 0;
    const stage = stages.indexOf(each) + 1;
    if (each.kind === 'map') return isPatchEmbedding ? [0, count] : [stage, stages.length];
    const later = Math.floor((sums - 1 - blocks.indexOf(each)) / 2);
    return each.kind === 'tokens' ? [Math.max(1, count - later), count] : undefined;
  };
  return candidates.filter((each) => chosen.has(each)).map((each) => ({ ...each, depth: depthOf(each) }));
}

/** Whether a transformer is cut in the middle of a block, which then lacks its second sum. */
function endsInAttention({ node }: Graph, sums: readonly Candidate[]): boolean {
  const placeOf = ({ name }: Candidate) => node.findIndex(({ output }) => output.includes(name));
  const [from, to] = sums.slice(-2).map(placeOf);
  return node.slice(from, to).some(({ opType }) => /Softmax|Attention/.test(opType));
}

export function layerReadouts(found: readonly FoundLayer[], readings: readonly LayerReading[]): Readout[] {
  const names = found.map(({ name }) => name);
  return readings.map(({ name, pool }) => {
    const layer = found[names.indexOf(name)];
    if (!layer) throw new InputError(unknownName('layer', name, names));
    const { kind, shape, layout, grid } = layer;
    const fits = pool === 'cls' ? kind === 'tokens' : pool === 'mean' || grid;
    if (!fits)
      throw new InputError(`the layer "${name}" is of the kind ${kind}, which "${pool}" cannot pool.`);
    return {
      output: name,
      shape,
      pool: kind === 'vector' ? 'flatten' : pool,
      layout,
      grid: pool === 'mean' ? undefined : grid,
    };
  });
}
