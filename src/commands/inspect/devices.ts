import fs from 'node:fs';
import path from 'node:path';
import type { EmulationSettings } from '../../driver/capabilities.ts';
import type { Screen } from '../../driver/screen.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { nearest } from '../../text/nearest.ts';

interface Device {
  userAgent: string;
  viewport: { width: number; height: number };
  deviceScaleFactor: number;
  isMobile: boolean;
  hasTouch: boolean;
}

const NONE: Device = {
  userAgent: '',
  viewport: { width: 1280, height: 800 },
  deviceScaleFactor: 1,
  isMobile: false,
  hasTouch: false,
};

/** The build copies Playwright's list, so that the daemon need not load Playwright. */
export function deviceNamed(name: string): Device {
  if (name === 'none') return NONE;
  const devices: Record<string, Device> = JSON.parse(
    fs.readFileSync(path.join(import.meta.dirname, 'devices.json'), 'utf8'),
  );
  const names = Object.keys(devices);
  const device = devices[names.find((known) => known.toLowerCase() === name.toLowerCase()) ?? ''];
  if (device) return device;
  const meant = nearest(name, names) ?? 'iPhone 15';
  throw new Refusal(
    'invalid_arguments',
    `There is no device ${JSON.stringify(name.slice(0, 60))}.`,
    `set device "${meant}"`,
  );
}

export function lookOf({ viewport, deviceScaleFactor, isMobile, userAgent, hasTouch }: Device): {
  screen: Screen;
  emulation: EmulationSettings;
} {
  return {
    screen: { ...viewport, scale: deviceScaleFactor, mobile: isMobile },
    emulation: { userAgent, touch: hasTouch },
  };
}
