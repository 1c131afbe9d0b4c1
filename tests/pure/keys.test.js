import fc from 'fast-check';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { keyRequestOf } from '../../src/drivers/chromium/page/input.ts';
import { LAYOUT } from '../../src/engine/key-layout.ts';
import { canType, KeyState, parseChord } from '../../src/engine/keys.ts';
import { browserFlags, browserPath } from '../support/browser.js';

function pressEvents(keys, chord, platform) {
  const names = parseChord(chord, platform);
  return [...names.map((name) => keys.down(name)), ...names.toReversed().map((name) => keys.up(name))];
}

test.each([
  ['Shift+Tab', ['Shift', 'Tab']],
  ['+', ['+']],
  [' ', [' ']],
  ['Control++', ['Control', '+']],
  ['ctrl + A', ['Control', 'A']],
  ['CMD+return', ['Meta', 'Enter']],
  ['esc', ['Escape']],
  ['ControlOrMeta+a', ['Control', 'a']],
])('the chord "%s" is read', (chord, names) => {
  expect(parseChord(chord, 'linux')).toEqual(names);
});

test.each(['', 'Control+', '+a', 'é', 'hello world'])('the chord "%s" is refused', (chord) => {
  expect(() => parseChord(chord)).toThrow(expect.objectContaining({ code: 'invalid_arguments' }));
});

test('an unknown key is refused with the nearest name', () => {
  expect(() => parseChord('Shift+Entre')).toThrow('Did you mean Enter?');
});

test('printable ASCII and line ends have keys, and nothing else has', () => {
  const codes = Array.from({ length: 0x500 }, (_, code) => code).filter((code) => canType(String.fromCharCode(code)));
  expect(codes).toEqual([10, 13, ...Array.from({ length: 95 }, (_, index) => 32 + index)]);
  expect(canType('Enter')).toBe(false);
});

test('on macOS a chord carries its editing command', () => {
  const commands = (chord, platform) =>
    pressEvents(new KeyState(platform), chord, platform).flatMap((e) => e.commands ?? []);
  expect(commands('ControlOrMeta+a', 'darwin')).toEqual(['selectAll']);
  expect(commands('Alt+Shift+ArrowLeft', 'darwin')).toEqual(['moveWordLeftAndModifySelection']);
  expect(commands('Meta+a', 'linux')).toEqual([]);
});

test('no modifier stays held after any chord', () => {
  const chords = fc.array(fc.constantFrom(...LAYOUT.keys(), 'Shift', 'Control', 'Alt', 'Meta'), { minLength: 1 });
  fc.assert(
    fc.property(chords, (names) => {
      const keys = new KeyState();
      pressEvents(keys, names.join('+'));
      expect(keys.modifiers).toBe(0);
    }),
    { seed: 1 },
  );
});

test('a page sees the same events as from Playwright, for every key', async () => {
  const browser = await chromium.launch({ executablePath: browserPath, args: browserFlags });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const cdp = await page.context().newCDPSession(page);
  await page.setContent(`<textarea autofocus></textarea><script>
    seen = [];
    for (const type of ['keydown', 'keypress', 'beforeinput', 'keyup']) addEventListener(type, (event) => {
      const { key, code, keyCode, location, repeat, shiftKey, ctrlKey, altKey, metaKey, data } = event;
      seen.push(JSON.stringify({ type, key, code, keyCode, location, repeat, shiftKey, ctrlKey, altKey, metaKey, data }));
      // Only typing is let through, since other keys would move the focus or reload the page.
      if (type === 'beforeinput' || (key.length > 1 && key !== 'Enter')) event.preventDefault();
    });
  </script>`);
  await page.focus('textarea');
  const shifted = ['a', '1', 'KeyA', 'Digit1', 'Numpad1', 'NumpadDecimal', 'Tab', 'Enter'].map(
    (name) => `Shift+${name}`,
  );
  const chords = [...LAYOUT.keys(), ...shifted, 'Control+a', 'Alt+Shift+KeyB', 'ControlOrMeta+Enter', 'x+x'];

  for (const chord of chords) await page.keyboard.press(chord);
  const expected = await page.evaluate('seen.splice(0)');
  const keys = new KeyState();
  await Promise.all(
    chords.flatMap((chord) => pressEvents(keys, chord)).map((e) => cdp.send('Input.dispatchKeyEvent', keyRequestOf(e))),
  );

  expect(expected.length).toBeGreaterThan(chords.length * 2);
  expect(await page.evaluate('seen')).toEqual(expected);
});
