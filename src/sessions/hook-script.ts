import source from 'tabyard:page-hooks';

/** The script that a session's pages run before their own. */
export function hookScript(headed: boolean): string {
  return `((headed) => {${source}})(${headed})`;
}
