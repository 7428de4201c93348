// DN4 (Li et al., 2019, "Revisiting Local Descriptor based Image-to-Class Measure for Few-shot Learning"). Each
// position of a query's feature map finds its k nearest positions among a class's support images, by cosine.
import { byClass, definePlugin, matrix, rowsOf, similarity, sumOf, UnsupportedTaskError } from 'fewfold';

/** @type {import('fewfold').ScorerType<{ encoder: string, k: number, grid: number }>} */
const dn4 = {
  role: 'plugin',
  options: {
    required: ['encoder'],
    properties: {
      encoder: { type: 'string' },
      k: { type: 'integer', minimum: 1, default: 3 },
      grid: { type: 'integer', minimum: 1, default: 3 },
    },
  },
  async create({ encoder: name, k, grid }, context) {
    const plain = await context.encoder(name);
    const map = (await plain.layers?.())?.findLast(({ kind }) => kind === 'map');
    if (!map) throw new UnsupportedTaskError(`encoder "${name}" has no feature map to match.`);
    const encoder = await context.encoder(name, { layers: [{ name: map.name, pool: grid }] });

    /** Each image's local descriptors. @param {readonly import('fewfold').ImageRef[]} images */
    const descriptorsOf = async (images) =>
      (await encoder.borrow(images)).map((embedding) => {
        const data = embedding.slice(plain.width); // [grid × grid, channels], after the plain embedding
        return rowsOf({ rows: data.length / map.channels, cols: map.channels, data });
      });

    return {
      scoreKind: 'logits',
      async adapt(support) {
        const classes = byClass(await descriptorsOf(support.images), support).map((images) => images.flat());
        return {
          async score(queries) {
            const descriptors = await descriptorsOf(queries);
            return matrix(queries.length, support.way, (query, label) => {
              const cosines = rowsOf(similarity(descriptors[query], classes[label], { distance: 'cosine' }));
              const nearest = cosines.map((row) => row.sort().slice(-k)); // [grid × grid, k]
              return sumOf(nearest).reduce((sum, cosine) => sum + cosine) / nearest[0].length;
            });
          },
        };
      },
    };
  },
};

export default definePlugin({ name: 'dn4', scorers: { dn4 } });
