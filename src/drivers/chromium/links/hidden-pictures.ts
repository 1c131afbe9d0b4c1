import type { CdpConnection } from '../cdp/connection.ts';
import type { CdpSession } from '../cdp/session.ts';

const TINY = { format: 'jpeg', quality: 0, maxWidth: 1, maxHeight: 1 } as const;

/**
 * Without a flag that only a launched browser has, a screenshot of a tab that is out of sight waits for a frame that
 * never comes. A screencast makes the tab draw, so a tiny one runs meanwhile.
 */
export function drawForPictures(cdp: CdpConnection): void {
  const needs = new WeakMap<CdpSession, { pictures: number; isWatched: boolean }>();
  let isOwnCall = false;
  const needsOf = (session: CdpSession) => {
    const known = needs.get(session) ?? { pictures: 0, isWatched: false };
    needs.set(session, known);
    return known;
  };
  const cast = (session: CdpSession, on: boolean): void => {
    if (needsOf(session).isWatched) return;
    isOwnCall = true;
    if (on) session.post('Page.startScreencast', TINY);
    else session.post('Page.stopScreencast');
    isOwnCall = false;
  };

  cdp.observers.push((session, method) => {
    if (/^Page\.(start|stop)Screencast$/.test(method) && !isOwnCall)
      needsOf(session).isWatched = method.includes('start');
    if (method !== 'Page.captureScreenshot') return undefined;
    if (needsOf(session).pictures++ === 0) cast(session, true);
    return () => --needsOf(session).pictures === 0 && cast(session, false);
  });
}
