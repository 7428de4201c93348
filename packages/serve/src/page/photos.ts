// A photo needs the token, which an <img> cannot send. So each is fetched, and the latest are kept.
import type { Question } from '../label-contracts.js';
import { send } from './call.js';
import { create, find, fromTemplate } from './dom.js';

const MOST_KEPT = 200;
const urls = new Map<string, Promise<string>>();

function urlOf(file: string): Promise<string> {
  const url =
    urls.get(file) ??
    send('GET photo', { file }).then(async (sent) => URL.createObjectURL(await sent.blob()));
  urls.delete(file);
  urls.set(file, url);
  url.catch(() => urls.delete(file));
  for (const [oldest, unused] of urls) {
    if (urls.size <= MOST_KEPT) break;
    urls.delete(oldest);
    unused.then(URL.revokeObjectURL, () => {});
  }
  return url;
}

/** A photo that cannot be had shows its reason in its place. */
export function imageOf(file: string): HTMLImageElement {
  const image = new Image();
  urlOf(file).then(
    (src) => Object.assign(image, { src, alt: file }),
    (error: Error) => Object.assign(image, { alt: error.message }),
  );
  return image;
}

/** A small photo to choose, with a word or two under it. */
export function tileOf(
  question: Question,
  choose: (question: Question) => void,
  caption?: string,
): HTMLElement {
  const tile = fromTemplate('tile');
  const button = find('button', tile);
  button.title = question.file;
  button.append(imageOf(question.file));
  if (caption) button.append(create('span', { textContent: caption }));
  button.onclick = () => choose(question);
  return tile;
}
