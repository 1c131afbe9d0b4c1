import { runAgent } from 'tabyard/agent';

/** Runs one task on a new site with new cookies, and judges it. `options` are the agent's. */
export async function attempt({ name, start, task, schema, passes }, options) {
  const site = await start();
  const nobodyComes = new AbortController();
  const began = performance.now();
  try {
    const result = await runAgent(`Begin at ${site.url}. ${task}`, {
      ...options,
      schema,
      isolated: true,
      signal: AbortSignal.any([nobodyComes.signal, ...(options.signal ? [options.signal] : [])]),
      onEvent: ({ type }) => type === 'handoff' && nobodyComes.abort(),
    });
    const { steps, usage, transcript } = result;
    const stopReason = nobodyComes.signal.aborted ? 'handed_off' : result.stopReason;
    const seconds = Math.round((performance.now() - began) / 100) / 10;
    const passed = passes(site, { ...result, stopReason });
    const failure = ['model_error', 'browser_lost'].includes(stopReason) ? result.answer.split('\n')[0] : undefined;
    return { name, passed, stopReason, steps, usage, seconds, transcript, failure };
  } finally {
    site.close();
  }
}
