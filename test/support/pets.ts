// A user's own classes in the toy world, and new photos of them and of a stranger.
import { toyImage, toyProject, write, writeClasses } from './toy.js';

export const NOISE = 10;
export const photo = (name, index = 50) => toyImage(name, index, NOISE);

export async function petProject() {
  const toy = await toyProject();
  const support = await writeClasses(toy.path('pets'), { cat: 6, dog: 3, owl: 4 }, NOISE);
  const images = [];
  for (const name of ['cat', 'dog', 'owl', 'yak'])
    images.push(write(toy.path('new', `${name}.png`), await photo(name)));
  const both = { type: 'ensemble', members: ['protonet', 'simforest'] };
  return { toy, support, images, withVal: { ...toy.amended({ scorers: { both } }), support, images } };
}
