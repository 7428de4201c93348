// A plug-in that is made for each baseline. It raises that baseline's embeddings to a power, which makes skewed
// features more Gaussian (Yang, Liu and Xu, 2021), and lets the validation classes choose the power.
import { choose, classMeans, definePlugin, fitLogitWeights, pack, similarity, unpack } from 'fewfold';

const POWERS = [1, 0.75, 0.5];
const FORMAT = { name: 'power', version: 1 };

/** @type {import('fewfold').ScorerType<{ encoder: string }>} */
const power = {
  role: 'plugin',
  followsScorer: true,
  options: { required: ['encoder'], properties: { encoder: { type: 'string' } } },
  async create({ encoder: name }, context) {
    const encoder = await context.encoder(name);

    /** @type {(exponent: number) => import('fewfold').ScoringModel} */
    const modelWith = (exponent) => {
      /** @param {readonly import('fewfold').ImageRef[]} images */
      const embed = async (images) =>
        (await encoder.borrow(images)).map((row) => row.map((x) => Math.sign(x) * Math.abs(x) ** exponent));
      return {
        scoreKind: 'logits',
        choices: [`It raises each feature to the power ${exponent}.`],
        async adapt(support) {
          const means = classMeans(await embed(support.images), support);
          return {
            score: async (queries) => similarity(await embed(queries), means, { distance: 'cosine' }),
          };
        },
      };
    };

    const bytes = await context.fitted('power/1', async () => {
      const episodes = (await context.validation())?.slice(0, 100);
      if (!episodes) return pack(FORMAT, POWERS[0]);
      /** @param {number} exponent */
      const lossOf = async (exponent) => {
        const heldOut = await scoreEpisodes(modelWith(exponent), episodes);
        return fitLogitWeights(heldOut).loss;
      };
      // The first power stays unless another lowers the loss by 1%.
      return pack(FORMAT, await choose(POWERS, lossOf, 0.01));
    });
    return modelWith(unpack(FORMAT, bytes));
  },
};

/**
 * @param {import('fewfold').ScoringModel} model
 * @param {readonly import('fewfold').Episode[]} episodes
 */
async function scoreEpisodes(model, episodes) {
  /** @param {import('fewfold').Episode['support']} classes */
  const labelsOf = (classes) => classes.flatMap((images, label) => images.map(() => label));
  const results = [];
  for (const { support, queries } of episodes) {
    const task = await model.adapt({
      way: support.length,
      images: support.flat(),
      labels: labelsOf(support),
    });
    results.push({ logits: [await task.score(queries.flat())], labels: labelsOf(queries) });
  }
  return results;
}

export default definePlugin({ name: 'power', scorers: { power } });
