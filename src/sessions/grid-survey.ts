// What the grids say of a profile's sessions, for `status`.
import type { GridState } from '../driver/link.ts';
import { placeOf } from '../parsers/address.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Profile } from './profile.ts';
import type { Session } from './session.ts';

export interface GridFacts {
  url: string;
  /** How many requests wait for a slot, those of other clients included. */
  queue?: number;
}

export interface GridPlace {
  node?: string;
  queued?: boolean;
}

/** Each grid is asked once, however many sessions it serves. */
export async function surveyGrids(
  op: Operation,
  profile: Profile,
): Promise<{ grids: GridFacts[]; places: Map<Session, GridPlace> }> {
  const states = new Map<string, GridState>();
  const places = new Map<Session, GridPlace>();
  for (const session of profile.sessions.live) {
    const attachment = profile.attachmentOf(session);
    const connector = profile.connectorOf(session);
    const grid = connector?.link.grid;
    if (attachment?.kind !== 'grid' || !grid) continue;
    const state = states.get(attachment.url) ?? (await grid.state(op));
    states.set(attachment.url, state);
    places.set(session, { node: state.nodes.get(grid.slotId() ?? ''), queued: connector.isQueueing });
  }
  return { grids: [...states].map(([url, { queue }]) => ({ url: placeOf(url), queue })), places };
}
