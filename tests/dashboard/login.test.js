import { describe, expect, test } from 'vitest';
import { killDaemon } from '../sessions/processes.js';
import { useYard } from '../support/yard.js';
import { DEVICES, everythingStored, inspect, spotOf, usePerson } from './person.js';

const yard = useYard();
const visit = usePerson();
const button = (page, name) => page.getByRole('button', { name, exact: true });
const PASSWORD = 'correct&horse 9';

/** Rows of 60 px. Each page logs its width once it is drawn, so that the test knows where things are. */
const page = (name, body) => `<title>${name}</title><style>body { margin: 0; font: 18px sans-serif }
  input, button, select, p { display: block; box-sizing: border-box; width: 300px; height: 60px; margin: 0; font: inherit }
  .box { display: inline-block; width: 50px }</style>${body}
  <script>(onresize = () => requestAnimationFrame(() => requestAnimationFrame(() => log({ page: '${name}', width: innerWidth }))))()</script>`;

describe.each(Object.keys(DEVICES))('from the link alone, on a %s', (device) => {
  const isPhone = device === 'phone';
  const told = (wanted) => expect.poll(() => yard.site.log).toContainEqual(wanted);

  async function arrive(message) {
    const { value } = await yard.must('handoff', { message });
    const person = await visit(value.url, { ...DEVICES[device], permissions: ['clipboard-read', 'clipboard-write'] });
    let width;
    const hand = {
      person,
      /** Waits until the picture is of that page, at the phone's own width where it is one. */
      async sees(name, tab) {
        const fits = (entry) => entry.page === name && (!isPhone || entry.width < 390);
        await expect.poll(() => yard.site.log.some(fits)).toBe(true);
        ({ width } = yard.site.log.findLast(fits));
        const picture = person.getByAltText(`Live view of tab ${tab}`);
        await expect.poll(() => picture.evaluate((image) => image.naturalWidth)).toBe(width);
      },
      spot: (x, y) => spotOf(person, x, y, width),
      async press(x, y) {
        const spot = await hand.spot(x, y);
        await (isPhone ? person.touchscreen.tap(spot.x, spot.y) : person.mouse.click(spot.x, spot.y));
      },
      async type(text) {
        if (isPhone) await button(person, 'Keyboard').tap();
        await person.keyboard.type(text);
      },
      async paste(text) {
        await person.evaluate((copied) => navigator.clipboard.writeText(copied), text);
        await (isPhone ? button(person, 'Paste').tap() : person.keyboard.press('ControlOrMeta+v'));
      },
    };
    return hand;
  }

  test('a person signs in with a popup, a select and a pasted code, and no reply or file has the password', async () => {
    const provider = yard.site
      .page(
        page(
          'Provider',
          `<select id=team onchange="log(value)"><option>Choose a team<option disabled>Closed<option>Sales</select>
          <input id=word placeholder=Password type=password oninput="log(value.length)">
          <button onclick="opener.postMessage([team.value, word.value], '*'); window.close()">Continue</button>`,
        ),
      )
      .replace(yard.site.url, yard.site.otherUrl);
    await yard.open(
      page(
        'Shop',
        `<button onclick="window.open('${provider}', '', 'width=500,height=500')">Sign in with Provider</button>
        <div>${'<input class=box maxlength=1 aria-label=Digit oninput="next(this)">'.repeat(6)}</div><p id=said></p>
        <script>const next = (box) => box.nextElementSibling?.focus() ?? log([...box.parentNode.children].map((each) => each.value).join(''));
        onmessage = ({ data }) => { log(data); $('said').textContent = 'You gave ' + data[1] }</script>`,
      ),
    );
    const hand = await arrive('Please sign in');
    const { person } = hand;
    await hand.sees('Shop', 't1');
    await inspect(person, 'link');
    await hand.press(150, 30);
    await hand.sees('Provider', 't2');
    expect((await yard.call('snapshot', {}, { tab: 't2' })).refusal.code).toBe('paused');
    await hand.press(150, 30);
    expect(await button(person, 'Closed').isDisabled()).toBe(true);
    await inspect(person, 'list');
    await button(person, 'Sales').click();
    await button(person, 'Sales').waitFor({ state: 'detached' });
    await hand.press(150, 90);
    await hand.type(PASSWORD);
    await told(PASSWORD.length);
    await hand.press(150, 150);
    await told(['Sales', PASSWORD]);
    await hand.sees('Shop', 't1');
    await hand.press(25, 90);
    await hand.paste('493817');
    await told('493817');

    await killDaemon(yard.home);
    await person.getByText('Nothing here works').waitFor();
    expect(await button(person, 'Done').isDisabled()).toBe(true);
    await inspect(person, 'down');
    expect((await yard.call('snapshot')).refusal.code).toBe('paused');
    await person.getByLabel('Note for the agent').fill('Use code 493817 no more');
    const waiting = yard.must('handoff');
    await button(person, 'Done').click();
    await person.getByText('You can close this page').waitFor();
    await inspect(person, 'done');

    const done = await waiting;
    expect(done.value.state).toBe('done');
    expect(done.text).toContain('They say: "Use code 493817 no more"');
    const { text } = await yard.must('snapshot');
    expect(text).toContain('You gave ***');
    expect(text.match(/••••/g)).toHaveLength(6);
    await expect.poll(async () => (await yard.must('eval', { code: 'innerWidth' })).value).toBe(1280);
    expect(done.text + text + everythingStored(yard.home)).not.toMatch(/correct|horse/);
  }, 120_000);

  test('a person gives an HTTP login and a file, answers dialogs by key, and goes back', async () => {
    const inside = page(
      'Inside',
      `<input type=file onchange="files[0].text().then(log)"><button onclick="log([confirm('Sure?'), prompt('A'), prompt('B', 'own')])">Ask</button>
      <button onclick="location = '${yard.site.page(page('Further', ''))}'">Further</button>
      <script>onpageshow = () => log('shown')</script>`,
    );
    const door = yard.site.route(`/door-${device}/`, ({ headers }, response) => {
      if (headers.authorization === `Basic ${btoa('ann:open-sesame')}`)
        response.writeHead(302, { location: yard.site.page(inside) }).end();
      else response.writeHead(401, { 'www-authenticate': `Basic realm=${device}` }).end('Who are you?');
    });
    await yard.call('open', { url: door });
    const hand = await arrive('Please let me in');
    const { person } = hand;
    await person.getByLabel('User name').fill('ann');
    await inspect(person, 'login');
    await person.getByLabel('Password').fill('open-sesame');
    await person.keyboard.press('Enter');
    await hand.sees('Inside', 't1');
    await hand.press(40, 15);
    await person.getByLabel('File', { exact: true }).waitFor();
    await inspect(person, 'file');
    await person.getByLabel('File', { exact: true }).setInputFiles(yard.home.write('scan.txt', 'my scan'));
    await told('my scan');
    await person.getByLabel('File', { exact: true }).waitFor({ state: 'detached' });

    await hand.press(150, 90);
    await person.getByText('Sure?').waitFor();
    await inspect(person, 'dialog');
    await person.keyboard.press('Enter');
    await person.getByText('A', { exact: true }).waitFor();
    await person.keyboard.type('first');
    await person.keyboard.press('Enter');
    await person.getByText('B', { exact: true }).waitFor();
    await person.keyboard.press('Enter');
    await told([true, 'first', 'own']);

    await button(person, 'OK').waitFor({ state: 'detached' });
    await hand.press(150, 150);
    await hand.sees('Further', 't1');
    const shown = () => yard.site.log.filter((entry) => entry === 'shown').length;
    await button(person, 'Back').click();
    await expect.poll(shown).toBe(2);
    await button(person, 'Reload').click();
    await expect.poll(shown).toBe(3);
  }, 120_000);

  test.runIf(isPhone)('a finger scrolls and drags', async () => {
    await yard.open(
      page(
        'Long',
        `<input type=range value=0 onchange="log(value > 80)" onmousedown="log('held')"><div style="height: 3000px"></div>
        <script>onscroll = () => scrollY >= 150 && log('scrolled')</script>`,
      ),
    );
    const hand = await arrive('Please slide');
    await hand.sees('Long', 't1');
    const screen = await hand.person.context().newCDPSession(hand.person);
    const touch = async (type, ...at) =>
      screen.send('Input.dispatchTouchEvent', { type, touchPoints: at.length ? [await hand.spot(...at)] : [] });
    await touch('touchStart', 10, 30);
    await told('held');
    for (const x of [100, 200, 295]) await touch('touchMove', x, 30);
    await touch('touchEnd');
    await told(true);
    const [from, to] = [await hand.spot(200, 350), await hand.spot(200, 100)];
    await Promise.all([
      screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [from] }),
      screen.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [to] }),
    ]);
    await touch('touchEnd');
    await told('scrolled');
  });

  test('an ended link says what to do next', async () => {
    await yard.open('<p>Here');
    const { value } = await yard.must('show', { link: true });
    const person = await visit(`${value.url}0`, DEVICES[device]);
    await person.getByText('Ask the agent for a new one').waitFor();
    await inspect(person, 'ended');
  });
});
