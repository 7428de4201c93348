// Which photo to ask about next: typical ones until there are two names a class, and then doubtful ones.
import type { Question } from '@fewfold/serve';
import type { Assessment, Photo } from './assessment.js';
import type { Coverage } from './coverage.js';

const NAMES_A_CLASS = 2;
/** The first few answers say little about the number of classes. */
const LEAST_TYPICAL = 10;
/** What is asked after the typical photos, in turn. Doubt alone would never find a class that has no name yet. */
const LATER = [
  ...Array(4).fill('doubtful'),
  'typical',
  ...Array(4).fill('doubtful'),
  'unusual',
] as readonly Question['reason'][];

export interface Asked {
  readonly photo: Photo;
  readonly reason: Question['reason'];
}

/** The photo most worth naming after those that wait already, or nothing if none is left. It goes into `coverage`. */
export function nextQuestion(
  assessment: Assessment,
  coverage: Coverage,
  waiting: readonly Asked[],
): Asked | undefined {
  const open = new Set(assessment.unnamed);
  for (const { photo } of waiting) open.delete(photo);
  const isOpen = (photo: Photo) => open.has(photo);
  const place =
    assessment.answers.filter(({ isRandom }) => !isRandom).length +
    waiting.filter(({ reason }) => reason !== 'random').length;
  const typicalOnes = Math.max(LEAST_TYPICAL, Math.round(NAMES_A_CLASS * expectedClasses(assessment)));
  const wanted = place < typicalOnes ? 'typical' : LATER[(place - typicalOnes) % LATER.length];
  const finders = {
    doubtful: () => mostDoubtful(assessment, coverage.unlikeAsked().filter(isOpen)),
    typical: () => coverage.typical(isOpen),
    unusual: () => coverage.unusual(isOpen),
  };
  // There is no doubt before there are two classes, and the sample of typical photos can run out.
  const reasons = ['doubtful', 'typical', 'unusual'] as const;
  for (const reason of reasons.slice(reasons.indexOf(wanted as 'typical'))) {
    const photo = finders[reason]();
    if (!photo) continue;
    coverage.add([photo]);
    return { photo, reason };
  }
  return undefined;
}

/** Those that were found, and more while many have been seen only once (Chao, 1984, with the correction for bias). */
function expectedClasses({ classes }: Assessment): number {
  const seen = (times: number) => [...classes.values()].filter(({ length }) => length === times).length;
  return classes.size + (seen(1) * (seen(1) - 1)) / (2 * (seen(2) + 1));
}

function mostDoubtful(assessment: Assessment, photos: readonly Photo[]): Photo | undefined {
  let [best, least]: [Photo | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const photo of photos) {
    const margin = assessment.guesses().get(photo)?.margin;
    if (margin !== undefined && margin < least) [best, least] = [photo, margin];
  }
  return best;
}
