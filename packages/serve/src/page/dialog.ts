import { find, sentence } from './dom.js';
import { dismiss } from './status.js';

export interface Question {
  readonly title: string;
  /** What the field holds at first. */
  readonly name?: string;
  readonly withPhotos?: boolean;
  /** If it throws, the dialog shows why, and stays open with all that was entered. */
  save(name: string, photos: HTMLInputElement): Promise<void>;
}

/** Asks for a class's name. Resolves when the dialog closes, to whether the answer was saved. */
export function askForName({ title, name = '', withPhotos, save }: Question): Promise<boolean> {
  const dialog = find<HTMLDialogElement>('dialog');
  const [form, error] = [find<HTMLFormElement>('form', dialog), find('.error', dialog)];
  const [field, photos] = dialog.querySelectorAll('input');
  form.reset();
  [find('h2', dialog).textContent, field.value, error.textContent] = [title, name, ''];
  if (photos) photos.disabled = !withPhotos;
  find('.cancel', dialog).onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === 'true') return;
    form.ariaBusy = 'true';
    try {
      await save(field.value.trim(), photos);
      dialog.close('saved');
    } catch (fault) {
      dismiss();
      error.textContent = sentence((fault as Error).message);
    } finally {
      form.ariaBusy = 'false';
    }
  };
  dialog.returnValue = '';
  dialog.showModal();
  field.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'saved');
  });
}
