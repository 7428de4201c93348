export function find<T extends HTMLElement = HTMLElement>(selector: string, root: ParentNode = document): T {
  return root.querySelector(selector) as T;
}

/** A copy of a template's element. Names go into it as text, and never as markup. */
export function fromTemplate(id: string): HTMLElement {
  return find<HTMLTemplateElement>(`#${id}`).content.children[0].cloneNode(true) as HTMLElement;
}

export function sentence(message: string): string {
  return message.charAt(0).toUpperCase() + message.slice(1);
}
