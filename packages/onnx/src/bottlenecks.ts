import { readsOf } from './cut.js';
import type { GraphProto } from './proto.js';

/** A tensor that holds all that the rest of the graph knows of the input, and the operator that makes it. */
export interface Bottleneck {
  readonly name: string;
  readonly op: string;
}

const WEIGHS = /Conv|MatMul|Gemm|Einsum|Attention/;

/**
 * The bottlenecks after the first weights, in order. These are the ends of blocks: inside a residual block, its
 * input is still needed too. A size that is read off a tensor, for a `Reshape`, does not keep that tensor alive.
 */
export function bottlenecksOf({ node: nodes }: GraphProto, input: string): Bottleneck[] {
  const reads = nodes.map((node) => (/^(Shape|Size)$/.test(node.opType) ? [] : readsOf(node)));
  const lastRead = new Map(reads.flatMap((names, i) => names.map((name) => [name, i] as const)));
  const bottlenecks: Bottleneck[] = [];
  let [alive, isWeighed] = [[input], false];
  for (const [i, { opType: op, output }] of nodes.entries()) {
    if (!reads[i].some((name) => alive.includes(name))) continue;
    isWeighed ||= WEIGHS.test(op);
    alive = [...alive, ...output].filter((name) => (lastRead.get(name) ?? i) > i);
    const isLast = alive.length === 0;
    if (isWeighed && (isLast || (alive.length === 1 && output.includes(alive[0])))) {
      bottlenecks.push({ name: isLast ? output[0] : alive[0], op });
    }
  }
  return bottlenecks;
}
