import { once } from 'node:events';
import vm from 'node:vm';
import { Worker } from 'node:worker_threads';
import type { Operation } from '../protocol/operation.ts';
import type { PageNode } from '../protocol/page-tree.ts';
import { Refusal } from '../protocol/refusal.ts';
import { without } from '../view/passes/filters.ts';
import { readPage } from './reading.ts';
import { WHOLE_PAGE } from './snapshot.ts';
import type { Tab } from './tab.ts';

const SEARCH_LIMIT_MS = 2000;
const IN_DAEMON_LIMIT_MS = 25;
const SEARCH = 'texts.map((text) => (text ? text.search(pattern) : -1))';

/** All that can be seen of the page, however far it is from the screen. */
export async function searchableLines(op: Operation, tab: Tab): Promise<PageNode[]> {
  const { nodes } =
    (await tab.lastSnapshot.unchanged(op, WHOLE_PAGE)) ?? (await readPage(op, tab.frames, { allowance: WHOLE_PAGE }));
  return without(nodes, 'hidden', 'inert');
}

/** Where a pattern first matches in each text. One that is slow goes on in a thread, or it would hold up every session. */
export async function placesOf(op: Operation, pattern: RegExp, texts: string[]): Promise<number[]> {
  const data = { pattern, texts };
  try {
    return [...vm.runInNewContext(SEARCH, data, { timeout: IN_DAEMON_LIMIT_MS })];
  } catch {
    const source = `const { parentPort, workerData: { pattern, texts } } = require('node:worker_threads');
      parentPort.postMessage(${SEARCH});`;
    const worker = new Worker(source, { eval: true, workerData: data, execArgv: [] });
    const answer = await op
      .attempt(SEARCH_LIMIT_MS, (soon) => soon.race(once(worker, 'message')))
      .finally(() => worker.terminate());
    if (answer) return answer[0];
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
