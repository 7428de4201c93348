// The ingredients that learn from the train classes. `val` then says what each is worth.
import { meanOf, stack, type Vector } from '@fewfold/core/toolkit';
import { choose } from '@fewfold/select/toolkit';
import { minus } from '../products.js';
import { whitenerOf } from '../whitening.js';
import type { HeldOut } from './held-out.js';
import { apply, type Branch, type Ingredient, type Step, signedRoots } from './ingredients.js';

/** One layer's place in an embedding. The encoder's own output starts at 0. */
export interface Part {
  readonly source: string;
  readonly start: number;
  readonly end: number;
}

export interface Evidence {
  /** Embeddings, class by class. It may have no class. */
  readonly train: readonly (readonly Vector[])[];
  readonly val: HeldOut;
  readonly valEmbeddings: readonly Vector[];
  readonly whitening: boolean;
  readonly profiles: boolean;
}

/** The cost of whitening grows with the square of the width. */
export const MOST_WHITENED = 1024;
/** The widest layers try only the first: the two differ by little, and each costs seconds. */
const WHITENINGS = [
  { kind: 'whitened roots', root: true, floor: 1 },
  { kind: 'whitened', root: false, floor: 3 },
] as const;
/** Train images for what needs only a sample: the centre of profiles, and hubness. */
const SAMPLE = 1024;

/** `evidence` has this part of each embedding, and nothing more. */
export async function candidatesOf({ source, start, end }: Part, evidence: Evidence): Promise<Branch> {
  const { train, valEmbeddings: val } = evidence;
  const named = (kind: Ingredient['kind']): Ingredient => ({ source, kind });
  const isOutput = start === 0;
  const hasClasses = train.length > 1;

  /** The normalising step, and the train classes after it. */
  const normalised = (root: boolean) => {
    const all = hasClasses ? train.flat() : val;
    const step: Step = { op: 'normalise', root, centre: meanOf(root ? all.map(signedRoots) : all) };
    const classes = train.map((vectors) => apply(step, vectors));
    const images = classes.flat();
    const stride = Math.ceil(images.length / SAMPLE);
    return { step, classes, means: classes.map(meanOf), sample: images.filter((_, i) => i % stride === 0) };
  };
  const profile = (means: readonly Vector[], sample: readonly Vector[], sharpness: number): Branch => {
    const step: Step = { op: 'profile', classes: stack(means), sharpness };
    return { step: { ...step, centre: meanOf(apply(step, sample)) }, ingredient: named('profile') };
  };
  const hasProfiles = hasClasses && evidence.profiles;
  const isWhitened = hasClasses && evidence.whitening && end - start <= MOST_WHITENED;

  // Where an inner layer can be whitened, its plain cosine only gives the weights room to overfit.
  const plain = isOutput || !isWhitened ? normalised(false) : undefined;
  const branches: Branch[] = [];
  if (plain) {
    const sharpnesses = isOutput ? [1, 5, 10] : [5];
    const next = hasProfiles ? sharpnesses.map((each) => profile(plain.means, plain.sample, each)) : [];
    if (hasProfiles && isOutput)
      next.push({ step: { op: 'hubness', images: stack(plain.sample) }, ingredient: named('hubness') });
    branches.push({ step: plain.step, ingredient: named('cosine'), next });
  }

  if (isWhitened) {
    const whitened = ({ kind, root, floor }: (typeof WHITENINGS)[number]) => {
      const { step, classes, means, sample } = (!root && plain) || normalised(root);
      const residuals = classes.flatMap((vectors, label) =>
        vectors.map((vector) => minus(vector, means[label])),
      );
      const whiten: Step = { op: 'whiten', whitener: whitenerOf(residuals, floor) };
      return { kind, step, whiten, means, sample };
    };
    const lossOf = ({ step, whiten }: ReturnType<typeof whitened>) =>
      evidence.val.lossOfCosine(apply(whiten, apply(step, val)));
    const tried = WHITENINGS.slice(0, end - start > MOST_WHITENED / 2 ? 1 : 2).map(whitened);
    const { kind, step, whiten, means, sample } = await choose(tried, lossOf);
    const profiles = hasProfiles ? [profile(apply(whiten, means), apply(whiten, sample), 5)] : [];
    branches.push({ step, next: [{ step: whiten, ingredient: named(kind), next: profiles }] });
  }
  return {
    step: { op: 'slice', start, end },
    ingredient: isOutput ? named('distance') : undefined,
    next: branches,
  };
}
