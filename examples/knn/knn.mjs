// k nearest neighbours: a class's score is the mean cosine between the query and its k closest support images.
import { definePlugin, matrix, rowsOf, similarity } from 'fewfold';

/** @type {import('fewfold').ScorerType<{ encoder: string, k: number }>} */
const knn = {
  role: 'plugin',
  options: {
    required: ['encoder'],
    properties: { encoder: { type: 'string' }, k: { type: 'integer', minimum: 1, default: 3 } },
  },
  async create({ encoder: name, k }, context) {
    const encoder = await context.encoder(name);
    return {
      scoreKind: 'logits',
      async adapt({ images, labels, way }) {
        const shots = rowsOf(await encoder.embed(images));
        return {
          async score(queries) {
            const embedded = rowsOf(await encoder.embed(queries));
            const cosines = rowsOf(similarity(embedded, shots, { distance: 'cosine' }));
            return matrix(queries.length, way, (query, label) => {
              const ofClass = cosines[query].filter((_, shot) => labels[shot] === label);
              const nearest = ofClass.sort().slice(-k);
              return nearest.reduce((sum, cosine) => sum + cosine) / nearest.length;
            });
          },
        };
      },
    };
  },
};

export default definePlugin({ name: 'knn', scorers: { knn } });
