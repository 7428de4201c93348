import { find } from './dom.js';

/** Calls `receive` with the files that are dropped anywhere, pasted, chosen, or taken with the camera. */
export function onFiles(receive: (files: File[]) => void): void {
  const take = (files?: FileList | null): void => {
    if (files?.length) receive([...files]);
  };
  const zone = find('#drop');
  for (const input of zone.querySelectorAll('input')) {
    input.onchange = () => {
      take(input.files);
      input.value = ''; // so that the same file can be chosen again
    };
  }
  // While the dialog is open, a drop belongs to its own field.
  const isMine = () => !find('dialog[open]');
  document.onpaste = (event) => {
    if (isMine()) take(event.clipboardData?.files);
  };
  document.ondragover = (event) => {
    if (!isMine()) return;
    event.preventDefault();
    zone.classList.add('over');
  };
  document.ondragleave = () => zone.classList.remove('over');
  document.ondrop = (event) => {
    if (!isMine()) return;
    event.preventDefault();
    zone.classList.remove('over');
    take(event.dataTransfer?.files);
  };
}
