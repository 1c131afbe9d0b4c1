// The DevTools connection behind the driver, for Playwright programs, which speak that protocol themselves.
import type { Browser } from '../../driver/browser.ts';
import { need } from '../../driver/capabilities.ts';
import type { Page } from '../../driver/page.ts';
import { ChromiumBrowser } from './browser/browser.ts';
import type { CdpSession } from './cdp/session.ts';
import { ChromiumPage } from './page/page.ts';

export function browserSessionOf(browser: Browser): CdpSession {
  return need(browser instanceof ChromiumBrowser ? browser : undefined, 'run programs').cdp.browser;
}

export function devtoolsOf(page: Page): Pick<ChromiumPage, 'cdp' | 'beforePress'> {
  return need(page instanceof ChromiumPage ? page : undefined, 'run programs');
}
