import { find } from './dom.js';

/** Asks for a name, and for photos unless one is given. Resolves to nothing if the user thinks better of it. */
export function askForClass(photo?: File): Promise<{ name: string; files: File[] } | undefined> {
  const dialog = find<HTMLDialogElement>('dialog');
  const [name, photos] = dialog.querySelectorAll('input');
  find<HTMLFormElement>('form', dialog).reset();
  photos.disabled = photo !== undefined;
  find('.cancel', dialog).onclick = () => dialog.close();
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const files = photo ? [photo] : [...(photos.files ?? [])];
      resolve(dialog.returnValue === 'add' ? { name: name.value.trim(), files } : undefined);
    };
  });
}
