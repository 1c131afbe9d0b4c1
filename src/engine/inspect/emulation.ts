// Changing what one tab is told about its device.
import { type EmulationSettings, need } from '../../driver/capabilities.ts';
import type { Screen } from '../../driver/screen.ts';
import type { Operation } from '../../protocol/operation.ts';
import type { Tab } from '../tab.ts';

export function resize(op: Operation, { state, page }: Tab, screen: Screen): Promise<void> {
  return state.answer(op, (inner) => page.resize(inner, screen));
}

export function emulateSettings(op: Operation, { state, page }: Tab, changes: EmulationSettings): Promise<void> {
  return state.answer(op, (inner) => inner.race(need(page.emulation, 'emulate a device').change(changes)));
}
