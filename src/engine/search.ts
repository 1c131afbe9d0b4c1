import vm from 'node:vm';
import type { Operation } from '../protocol/operation.ts';
import type { PageNode } from '../protocol/page-tree.ts';
import { Refusal } from '../protocol/refusal.ts';
import { without } from '../view/passes/filters.ts';
import { readPage } from './reading.ts';
import { WHOLE_PAGE } from './snapshot.ts';
import type { Tab } from './tab.ts';

const SEARCH_LIMIT_MS = 2000;

/** All that can be seen of the page, however far it is from the screen. */
export async function searchableLines(op: Operation, tab: Tab): Promise<PageNode[]> {
  const { nodes } =
    (await tab.lastSnapshot.unchanged(op, WHOLE_PAGE)) ?? (await readPage(op, tab.frames, { allowance: WHOLE_PAGE }));
  return without(nodes, 'hidden', 'inert');
}

/** A pattern that backtracks without end would hold up every session, so it runs under a time limit. */
export function placesOf(pattern: RegExp, texts: string[]): number[] {
  const run = (): number[] => texts.map((text) => (text ? text.search(pattern) : -1));
  try {
    return vm.runInNewContext('run()', { run }, { timeout: SEARCH_LIMIT_MS });
  } catch {
    throw new Refusal('timeout', `The pattern took over ${SEARCH_LIMIT_MS} ms on this page.`, 'use a simpler one');
  }
}

/** Text matches in any case and spacing. */
export function patternForText(text: string): RegExp {
  const words = text.trim().split(/\s+/);
  return new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('\\s+'), 'i');
}

/** `/source/flags`, or the source alone. */
export function patternForRegex(written: string): RegExp {
  const [, source = written, flags = ''] = /^\/(.+)\/([dgimsuvy]*)$/s.exec(written) ?? [];
  try {
    return new RegExp(source, flags.replace(/[gy]/g, ''));
  } catch (error) {
    throw new Refusal('invalid_arguments', `${(error as SyntaxError).message}.`);
  }
}
