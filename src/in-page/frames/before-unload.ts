import type { PageApi } from '../../protocol/page-api.ts';
import { doc } from '../state/document-state.ts';
import { framesInDocument } from './slots.ts';

/**
 * Whether the page would warn before it is left. Only its `beforeunload` listeners know, so they hear what they would
 * if a person began to close the tab and then stayed.
 */
export const warnsOnLeaving: PageApi['warnsOnLeaving'] = () => {
  const part = { frames: framesInDocument(), unprobed: doc.probes.pending };
  // A browser does not ask for a page that has had no input.
  if (!navigator.userActivation.hasBeenActive) return { ...part, warns: false };
  const event = document.createEvent('BeforeUnloadEvent');
  event.initEvent('beforeunload', false, true);
  dispatchEvent(event);
  return { ...part, warns: event.defaultPrevented || event.returnValue !== '' };
};
