// Approves each invoice that has lines and a whole scan, in five sessions, and prints what became of each.
// Usage: node job.mjs APP_URL ID...
import pMap from 'p-map';
import { connect, RefusalError } from 'tabyard';

const WORKERS = 5;
const TRIES = 3;
const [app, ...ids] = process.argv.slice(2);

async function approve(session, id) {
  const page = await session.open({ url: `${app}/invoices/${id}` });
  if (page.tab.status === 404) return 'missing';
  const lines = await session.extract({ target: 'table' });
  if (lines.value.length === 0) return 'empty';
  const state = await session.getText({ target: '#state' });
  try {
    await session.download({ target: 'text=Scan', output: `scans/${id}.txt` });
    const sent = await session.click({ target: 'text=Approve' }, { once: `approve ${id}`, timeout: 60_000 });
    if (!sent.settled) return 'unknown';
    return { 200: 'approved', 409: 'conflict' }[sent.tab.status] ?? 'failed';
  } catch (error) {
    const { events = [], replayed } = error.receipt ?? {};
    if (error.code === 'navigation_failed' && events.some(({ state }) => state === 'failed')) return 'no scan';
    // An earlier try lost its browser in mid-submit. The key keeps it from being sent again, so the app has to tell.
    if (replayed) return state.value === 'Approved' ? 'approved' : 'unknown';
    throw error;
  }
}

/** Under its key, a record is safe to begin again after any refusal. */
async function outcomeOf(session, id, tries = TRIES) {
  try {
    return await approve(session, id);
  } catch (error) {
    if (!(error instanceof RefusalError)) throw error;
    return tries > 1 ? outcomeOf(session, id, tries - 1) : error.code;
  }
}

const yard = connect();
const idle = Array.from({ length: WORKERS }, () => yard.session({ throws: true }));
async function inFreeSession(id) {
  const session = idle.pop();
  return [id, await outcomeOf(session, id).finally(() => idle.push(session))];
}
console.log(JSON.stringify(Object.fromEntries(await pMap(ids, inFreeSession, { concurrency: WORKERS }))));
await Promise.all(idle.map((session) => session.end()));
yard.close();
