import type { WidgetApi } from '../../protocol/widget-api.ts';
import { elementOf } from '../refs/handles.ts';
import { doc } from '../state/document-state.ts';
import { widgetClearedBy } from './anatomy.ts';
import { calendar, overviewStep } from './calendar.ts';
import { choices, chooseNative, scrollChoices } from './options.ts';
import { focusPassed, parts } from './parts.ts';
import { scale } from './scale.ts';
import { scrollback } from './terminal.ts';
import { leave, markWidget, partNode, spotOutside, textsAround, widget } from './widget.ts';
import { selectWords } from './words.ts';

export const widgetApi: WidgetApi = {
  markWidget,
  widget,
  textsAround,
  spotOutside,
  leave,
  widgetClearedBy(handle) {
    const root = widgetClearedBy(elementOf(handle));
    return root && partNode(root);
  },
  holdSubmits: (on) => doc.operation.holdSubmits(on),
  choices,
  chooseNative,
  scrollChoices,
  scale,
  calendar,
  overviewStep,
  parts,
  focusPassed,
  selectWords,
  scrollback,
};
