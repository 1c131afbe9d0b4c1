import { hash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tabOf } from '../../src/dashboard/choice.ts';
import { decide, UNDECIDED } from '../../src/oversight/decisions.ts';
import { parseStoredLine, storedLine } from '../../src/platform/stored.ts';
import { Mask } from '../../src/policy/mask.ts';
import { Sealer } from '../../src/policy/seals.ts';

const SETTINGS = { seed: 23, numRuns: 500 };
const tab = fc.constantFrom(...['t1', 't2', 't3'].map((id) => ({ id, key: `key of ${id}` })));
const question = fc.constantFrom(...['a', 'b'].map((site) => ({ class: 'evaluate', site })));
const step = (type, fields) => fc.record({ type: fc.constant(type), ...fields });
const steps = fc.array(
  fc.oneof(
    step('pause', { isPaused: fc.boolean() }),
    ...['take over', 'hand back', 'leave', 'tab closed', 'ask for help'].map((type) => step(type, { tab })),
    step('answer', { question, allow: fc.boolean() }),
    ...['ask for approval', 'forget'].map((type) => step(type, { question })),
    ...['end', 'session ended', 'call', 'restart'].map((type) => step(type)),
  ),
  { maxLength: 40, size: 'max' },
);

test('no decision is lost, and the agent hears of each once, whatever comes in between', () => {
  const run = (all) => {
    let state = UNDECIDED;
    const apply = (change) => {
      state = decide(state, change);
    };
    // What a person would expect to hold, and what they would expect the agent to hear.
    const model = { isPaused: false, isEnded: false };
    const [held, asked, declined, requests] = [new Set(), new Set(), new Set(), new Map()];
    const [owed, heard] = [[], []];
    const call = () => {
      expect(state.isEnded).toBe(model.isEnded);
      model.isEnded = false;
      apply({ type: 'hear of end' });
      heard.push(...state.news.map(({ text }) => text));
      apply({ type: 'hear news', count: state.news.length });
    };
    for (const [index, change] of all.entries()) {
      const { type, tab, question } = change;
      const words = `words ${index}.`;
      if (type === 'call') call();
      else if (type === 'restart') state = parseStoredLine('file', 'decisions', storedLine('decisions', state));
      else if (type === 'hand back') apply({ type, tabs: [tab], note: words });
      else if (type === 'ask for help')
        apply({ type, request: { ...tab, message: words, link: { url: '', expires: 0 } } });
      else apply(change);

      if (type === 'pause') model.isPaused = change.isPaused;
      if (type === 'end') model.isEnded = true;
      if (type === 'take over') held.add(tab.id);
      if (type === 'ask for help') requests.set(words, tab.id);
      if (type === 'ask for approval' && !declined.has(question.site)) asked.add(question.site);
      if (type === 'forget') for (const set of [asked, declined]) set.delete(question.site);
      if (type === 'answer' && asked.delete(question.site)) {
        owed.push(change.allow ? 'has approved' : 'has declined');
        if (!change.allow) declined.add(question.site);
      }
      if (type === 'hand back') owed.push(words);
      if (type === 'leave' && held.delete(tab.id)) {
        owed.push('left without saying');
        expect(state.ending.how).toBe('left');
      }
      if (type === 'tab closed' && held.has(tab.id)) owed.push('which has closed');
      if (type === 'hand back' || type === 'tab closed') {
        held.delete(tab.id);
        for (const [message, id] of requests) if (id === tab.id) requests.delete(message);
      }
      if (type === 'end' || type === 'session ended') for (const set of [held, requests]) set.clear();
      if (type === 'session ended') asked.clear();

      expect(state).toMatchObject(model);
      expect(state.held.map(({ id }) => id)).toEqual([...held]);
      expect(state.requests.map(({ message }) => message)).toEqual([...requests.keys()]);
      expect([state.asked, state.declined].map((list) => list.map(({ site }) => site))).toEqual([
        [...asked],
        [...declined],
      ]);
    }
    call();
    expect(heard).toEqual(owed.map((words) => expect.stringContaining(words)));
  };
  fc.assert(fc.property(steps, run), SETTINGS);
});

test('once a person works in a tab, the view shows that tab, a popup of it, or none', () => {
  const key = fc.constantFrom('a', 'b', 'c', 'd');
  const view = fc.record({
    key,
    id: key,
    root: key,
    takenOver: fc.boolean(),
    request: fc.constantFrom(undefined, 'Help'),
  });
  const tabs = fc.uniqueArray(view, { selector: (each) => each.key });
  const holds = (all, currentTab, chosen) => {
    const shown = tabOf({ tabs: all, currentTab }, { tab: chosen, isInHand: true });
    const own = all.find((each) => each.key === chosen);
    expect(shown?.root).toBe(own?.root);
  };
  fc.assert(fc.property(tabs, key, key, holds), SETTINGS);
});

test('a seal masks a text as the text itself would, and does not hold it', () => {
  const sealer = new Sealer((text) => hash('sha256', text, 'base64url'));
  const secret = fc.string({ unit: 'grapheme', minLength: 4, maxLength: 20 }).filter((text) => !text.includes('…'));
  const holds = (value, before, after, spell) => {
    const text = `${before} ${spell(value)} ${after}`;
    const seals = sealer.seal(value);
    expect(new Mask([], sealer.finderOf(seals)).text(text)).toBe(new Mask([value]).text(text));
    expect(seals.flatMap(Object.values)).not.toContain(value);
  };
  const spelling = fc.constantFrom(String, encodeURIComponent, JSON.stringify);
  fc.assert(fc.property(secret, fc.string(), fc.string(), spelling, holds), SETTINGS);
});
