// Turns whatever a stage has thrown into a refusal.
import { TargetClosed } from '../driver/errors.ts';
import { fullDisk } from '../platform/write.ts';
import { Refusal, type RefusalDetails } from '../protocol/refusal.ts';
import type { Profile } from '../sessions/profile.ts';

/** A time-out names its request, since the caller may want to ask for that call's receipt. */
export function namingRequest({ code, message, next, ask }: RefusalDetails, id: string): RefusalDetails {
  const named = code === 'timeout' ? `${message} This was request ${id}.` : message;
  return { code, message: named, next, ...(ask && { ask }) };
}

export function refusalOf(error: unknown, profile: Profile, name: string): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof TargetClosed) {
    const session = profile.sessions.findLive(name);
    if (session ? profile.runningFor(session) : profile.running)
      return new Refusal('tab_gone', 'The tab closed during this call.', 'tabs');
    return new Refusal(
      'browser_unavailable',
      'The browser went away during this call.',
      'open URL, which starts a new one',
    );
  }
  const noRoom = fullDisk(error);
  if (noRoom) return noRoom;
  profile.logFault(error);
  return Refusal.from(error);
}
