import type { WidgetApi } from '../../protocol/widget-api.ts';
import { doc } from '../state/document-state.ts';
import { calendar, overviewStep } from './calendar.ts';
import { choices, chooseNative, scrollChoices } from './options.ts';
import { focusPassed, parts } from './parts.ts';
import { scale } from './scale.ts';
import { scrollback } from './terminal.ts';
import { leave, markWidget, spotOutside, textsAround, widget } from './widget.ts';
import { selectWords } from './words.ts';

export const widgetApi: WidgetApi = {
  markWidget,
  widget,
  textsAround,
  spotOutside,
  leave,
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
