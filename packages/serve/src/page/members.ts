import type { Members, Question } from '../label-contracts.js';
import { find } from './dom.js';
import { tileOf } from './photos.js';

const AT_ONCE = 24;
const TITLES = { named: 'Named by you', predicted: 'Predicted' };

/** The view of one class: the photos that were named so, and those that are predicted to be. */
export function showMembers(name: string, members: Members, review: (question: Question) => void): void {
  find('#members h2').textContent = name;
  for (const kind of ['named', 'predicted'] as const) {
    const [section, questions] = [find(`#${kind}`), members[kind]];
    const [list, more] = [find('ol', section), find('.more', section)];
    const showMore = (): void => {
      const shown = list.children.length;
      list.append(...questions.slice(shown, shown + AT_ONCE).map((each) => tileOf(each, review)));
      more.hidden = list.children.length === questions.length;
      if (shown > 0) find('button', list.children[shown]).focus();
    };
    section.hidden = questions.length === 0;
    find('h3', section).textContent = `${TITLES[kind]} (${questions.length})`;
    list.replaceChildren();
    more.onclick = showMore;
    showMore();
  }
}
