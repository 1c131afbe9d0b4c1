import path from 'node:path';
import { BrowserError } from '../../driver/errors.ts';
import type { FileChooser } from '../../driver/page.ts';
import { isControl } from '../../protocol/page-tree.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Action } from '../action.ts';
import type { ActionResult } from '../action-result.ts';
import { refusalFor } from '../aim.ts';
import type { Located } from '../locate.ts';
import { type FoundField, fieldAt, notFor } from './field.ts';
import { sendClick } from './pointer.ts';

const CHOOSER_MS = 3000;

/** Gives files to an input, to the chooser that an element opens, or without one, to the chooser that is open. */
export async function upload(action: Action, target: Located | undefined, files: string[]): Promise<ActionResult> {
  const { tab } = action;
  const found = target && (await fieldAt(action, target));
  const step = action.describe('upload', found?.element, { files, isField: found?.field.kind === 'file' });
  const chooser = found ? await chooserOf(action, found) : tab.chooser;
  if (!chooser)
    throw new Refusal('not_found', 'No file chooser is open.', 'upload TARGET FILE, with the upload button');
  if (files.length > 1 && !chooser.multiple) throw new Refusal('invalid_arguments', 'This field takes one file.');
  tab.chooser = undefined;
  if (files.length === 0 && !target) return { input: { kind: 'close chooser' }, step };
  await action.send((op) =>
    tab.state
      .answer(op, (inner) => chooser.setFiles(inner, files))
      .catch((error) => {
        throw error instanceof BrowserError ? new Refusal('ref_stale', 'The file field has left the page.') : error;
      }),
  );
  return { input: { kind: 'upload', names: files.map((file) => path.basename(file)) }, target, step };
}

async function chooserOf(action: Action, { element, field }: FoundField): Promise<FileChooser> {
  const { op, tab } = action;
  if (field.kind === 'file') {
    if (field.obstacle?.obstacle === 'disabled') throw refusalFor(action, element, field.obstacle);
    const { world, handle } = element;
    const id = await world.elementId(op, handle);
    return { multiple: field.multiple, setFiles: (inner, files) => world.document.setFiles(inner, id, files) };
  }
  const { role } = element.node;
  // A button may say that it has a popup, and mean the chooser by it.
  const mayOpenOne =
    field.kind === 'none' ? isControl(element.node) || /^(generic|img)$/.test(role) : role === 'button';
  if (!mayOpenOne) throw notFor(action, 'upload', element, field);
  tab.chooser = undefined;
  tab.expectsChooser = true;
  try {
    await sendClick(action, element);
    await tab.state.within(op, CHOOSER_MS, () => tab.chooser ?? tab.state.isHeld);
  } finally {
    tab.expectsChooser = false;
  }
  if (tab.chooser) return tab.chooser;
  throw new Refusal('unsupported', `${action.name(element)} was clicked, and opened no file chooser.`, 'try drop');
}
