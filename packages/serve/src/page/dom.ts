export function find<T extends HTMLElement = HTMLElement>(selector: string, root: ParentNode = document): T {
  return root.querySelector(selector) as T;
}

/** A copy of a template's element, with a text for each selector. Names go into it as text, and never as markup. */
export function fromTemplate(id: string, texts: Record<string, string> = {}): HTMLElement {
  const copy = find<HTMLTemplateElement>(`#${id}`).content.children[0].cloneNode(true) as HTMLElement;
  for (const [selector, text] of Object.entries(texts)) find(selector, copy).textContent = text;
  return copy;
}

export function create(tag: string, properties: Partial<HTMLElement>): HTMLElement {
  return Object.assign(document.createElement(tag), properties);
}

export function sentence(message: string): string {
  return message.charAt(0).toUpperCase() + message.slice(1);
}
