// Chrome's own accessibility tree, against which snapshots are held.

const CONTROLS =
  /^(button|link|textbox|searchbox|combobox|listbox|checkbox|radio|switch|slider|spinbutton|tab|treeitem|menuitem\w*)$/;

/** Icon fonts' private characters mean nothing to a reader. */
const tidy = (name) =>
  name
    .replace(/[\p{Co}\u00ad\u200b]/gu, '')
    .replace(/\s+/g, ' ')
    .trim();

/** The named controls of a Playwright page, each as `role "name"`. */
export async function chromeControls(page) {
  const cdp = await page.context().newCDPSession(page);
  const { nodes } = await cdp.send('Accessibility.getFullAXTree');
  return nodes
    .filter(({ ignored, role, name }) => !ignored && CONTROLS.test(role?.value) && tidy(name?.value ?? ''))
    .map(({ role, name }) => `${role.value} ${JSON.stringify(tidy(name.value))}`);
}

/** A name that says the same twice counts as saying it once, as a snapshot does. */
const saidOnce = (line) => line.replace(/ "(.+) \1(?=[ "])/, ' "$1');

/** Those of the controls that a snapshot has no line for. */
export function missingFrom(snapshot, controls) {
  const counts = new Map();
  for (const [, line] of snapshot.matchAll(/^ *- (\w+ "(?:[^"\\]|\\.)*")/gm))
    counts.set(saidOnce(line), (counts.get(saidOnce(line)) ?? 0) + 1);
  return controls.map(saidOnce).filter((control) => {
    counts.set(control, (counts.get(control) ?? 0) - 1);
    return counts.get(control) < 0;
  });
}
