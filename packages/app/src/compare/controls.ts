import { type Matrix, type Scorer, type Scorers, scoreOnce, UnsupportedTaskError } from '@fewfold/core';
import { weigh } from '@fewfold/select';

/** The usual one for a cosine, where there is no `val` to fit it on. */
const USUAL_TEMPERATURE = 0.1;

/** The control on each encoder that these scorers use. One of `preferred` stands in for any on the same graph. */
export async function controlsOf(
  scorers: Scorers,
  users: readonly Scorer[],
  preferred: readonly Scorer[] = [],
): Promise<Scorer[]> {
  const names = new Set<string>();
  for (const user of users) {
    for (const input of (await user.family()).flatMap(({ trace }) => trace.scoringInputs)) {
      if (input.kind !== 'encoder') continue;
      for (const type of scorers.registry.typesWith('control'))
        names.add(`${type}:${input.name}${input.changes.flip ? ':flip' : ''}`);
    }
  }
  const keyOf = async ({ type, encoders }: Scorer) =>
    `${type} ${(await encoders()).flatMap(({ passes }) => passes)}`;
  const keys = await Promise.all(preferred.map(keyOf));
  const controls = new Set<Scorer>();
  for (const name of names) {
    const control = await scorers.get(name);
    const isOwn = preferred.includes(control);
    controls.add(isOwn ? control : (preferred[keys.indexOf(await keyOf(control))] ?? control));
  }
  return [...controls];
}

/** The softmax of bare cosines is nearly flat, and so has no say in a mean. This is the temperature that suits it. */
export async function fairTemperature({ validator }: Scorers, control: Scorer): Promise<number> {
  return validator.remember('temperature', '1', [control], async () => {
    try {
      const [scale] = weigh(await validator.scores([control], "the control's temperature")).weights;
      return scale > 0 ? 1 / scale : 1;
    } catch (error) {
      if (error instanceof UnsupportedTaskError) return USUAL_TEMPERATURE;
      throw error;
    }
  });
}

export function withTemperature(control: Scorer, temperature: number): Scorer {
  const { model } = control;
  const divide = (scores: Matrix): Matrix => ({
    ...scores,
    data: scores.data.map((score) => score / temperature),
  });
  return {
    ...control,
    model: {
      ...model,
      scoreTasks: async (tasks) => (await scoreOnce(model, tasks)).map(divide),
      async adapt(support) {
        const classifier = await model.adapt(support);
        return { score: async (queries) => divide(await classifier.score(queries)) };
      },
    },
  };
}
