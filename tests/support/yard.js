import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { createHome } from './home.js';
import { serveSite } from './site.js';

/**
 * Gives a test file one daemon, browser and site, and each of its tests a fresh session and an empty log.
 * With `oneTab`, tests that pass hand their session on, since a new tab costs more than most of them do.
 *
 *   const yard = useYard();
 *   test('a click arrives', async () => {
 *     const { text } = await yard.open('<button onclick="log(1)">Save</button>');
 *     await yard.must('click', { target: refOf(text, 'Save') });
 *     expect(await yard.site.logged(1)).toEqual([1]);
 *   });
 */
export function useYard({ folders, env, oneTab } = {}) {
  let lastSession = 0;
  const yard = {
    /** The receipt of a command or tool. `options` are the call's own, such as `budget`, and a `signal`. */
    call: (command, args, { signal, ...options } = {}) =>
      yard.client.call({ command, args, session: yard.session, ...options }, { signal }),
    /** The same, but a refusal fails the test. */
    async must(command, args, options) {
      const receipt = await yard.call(command, args, options);
      if (!receipt.ok) throw new Error(`${command} ${JSON.stringify(args)}: ${receipt.text}`);
      return receipt;
    },
    /** Serves the HTML and opens it. */
    open: (html, options) => yard.must('open', { url: yard.site.page(html) }, options),
    /** Runs the CLI in the test's session. */
    cli: (args, options) =>
      yard.home.cli(args, { ...options, env: { TABYARD_SESSION: yard.session, ...options?.env } }),
  };

  beforeAll(async () => {
    yard.home = createHome(env);
    yard.client = yard.home.connect();
    yard.site = await serveSite(folders);
  });
  beforeEach(() => {
    yard.session ??= `test-${++lastSession}`;
    yard.site.reset();
  });
  afterEach(async ({ task }) => {
    // The pointer is parked, and whatever the page still had to tell is taken.
    if (
      oneTab &&
      task.result.state !== 'fail' &&
      (await yard.call('batch', { commands: ['open about:blank', 'mouse move 1279 799'] })).ok
    )
      return;
    await yard.call('session end');
    yard.session = undefined;
  });
  afterAll(async () => {
    yard.site?.close();
    await yard.home?.remove();
  });
  return yard;
}

/** The ref on the first line that has one and matches `pattern`, which is a text or a regular expression. */
export function refOf(text, pattern) {
  const matches = (line) => (typeof pattern === 'string' ? line.includes(pattern) : pattern.test(line));
  const refs = text
    .split('\n')
    .filter(matches)
    .map((line) => line.match(/\[ref=(e\d+)\]/)?.[1]);
  const ref = refs.find(Boolean);
  if (!ref) throw new Error(`No line with a ref matches ${pattern} in:\n${text}`);
  return ref;
}
