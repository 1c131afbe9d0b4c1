// The extension's popup: who holds which tab, and the person's ways to change that.
import type { ShownTab, Standing, View, Wish } from '../bridge/popup-messages.ts';

const STANDINGS: Record<Standing, string> = {
  driven: 'Connected. Agents can work in this browser.',
  idle: 'Ready. No agent is connected.',
  displaced: 'Another browser or profile is connected to tabyard.',
  absent: 'tabyard was not found. Run: tabyard extension install',
  off: 'Disconnected. No agent can reach this browser.',
};

const worker = chrome.runtime.connect();

/** Titles are pages' words, so everything goes in as text. */
function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...content: (Node | string)[]) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

function button(label: string, wish: () => Wish): HTMLElement {
  return Object.assign(element('button', label), { onclick: () => worker.postMessage(wish()) });
}

function row({ title }: ShownTab, ...controls: HTMLElement[]): HTMLElement {
  const name = Object.assign(element('span', title), { title });
  return Object.assign(element('div', name, ...controls), { className: 'row' });
}

function heldTabs(held: ShownTab[]): HTMLElement[] {
  const takeBack = (tab: ShownTab) =>
    row(
      tab,
      button('Take back', () => ({ type: 'takeBack', targetId: tab.targetId })),
    );
  return [...new Set(held.map(({ session }) => session))].flatMap((session) => [
    element('h2', `Held by ${session}`),
    ...held.filter((tab) => tab.session === session).map(takeBack),
  ]);
}

function currentTab({ current, sessions }: View): HTMLElement[] {
  if (!current || sessions.length === 0) return [];
  const choice = Object.assign(element('select', ...sessions.map((name) => new Option(name, name))), {
    ariaLabel: 'Agent',
  });
  const handOver = button('Hand over', () => ({ type: 'handOver', targetId: current.targetId, session: choice.value }));
  return [element('h2', 'This tab'), row(current, choice, handOver)];
}

worker.onMessage.addListener((view: View) => {
  const isOff = view.standing === 'off';
  document.querySelector('main')?.replaceChildren(
    element('p', STANDINGS[view.standing]),
    ...heldTabs(view.held),
    ...currentTab(view),
    button(isOff ? 'Connect' : 'Disconnect everything', () => ({ type: isOff ? 'connect' : 'disconnect' })),
  );
});
