/**
 * Runs in a browser. It lists each piece of text that leaves the page, its cell or a scrolling box, and each that
 * lies over another.
 */
export function layoutFaults(): string[] {
  const SLACK = 1;
  const faults: string[] = [];
  const pieces: { text: string; node: Node; box: DOMRect }[] = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const [text, parent] = [node.textContent.trim(), node.parentElement];
    if (!text || parent.closest('title, pre') || !parent.checkVisibility()) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const frames = ['td, th', '.scroll', 'figure', 'html'].flatMap((name) => parent.closest(name) ?? []);
    for (const box of range.getClientRects()) {
      if (box.width === 0) continue;
      pieces.push({ text, node, box });
      for (const frame of frames) {
        const { left, right } = frame.getBoundingClientRect();
        if (box.left < left - SLACK || box.right > right + SLACK)
          faults.push(`"${text}" leaves its ${frame.localName}`);
      }
    }
  }
  for (const [i, a] of pieces.entries()) {
    for (const b of pieces.slice(0, i)) {
      const across = Math.min(a.box.right, b.box.right) - Math.max(a.box.left, b.box.left);
      const down = Math.min(a.box.bottom, b.box.bottom) - Math.max(a.box.top, b.box.top);
      // The boxes of close lines overlap a little, though their letters do not.
      if (a.node !== b.node && across > SLACK && down > Math.min(a.box.height, b.box.height) / 3)
        faults.push(`"${a.text}" lies over "${b.text}"`);
    }
  }
  for (const each of document.querySelectorAll('html, .scroll')) {
    if (each.scrollWidth > each.clientWidth + SLACK) faults.push(`the ${each.localName} scrolls sideways`);
  }
  return [...new Set(faults)];
}
