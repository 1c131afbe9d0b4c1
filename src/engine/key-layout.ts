/** What one name stands for on a US keyboard. */
export interface Key {
  key: string;
  code: string;
  keyCode: number;
  /** As in `KeyboardEvent.location`. */
  location: number;
  /** What it types, if anything. */
  text: string;
  /** What the same name stands for while Shift is held. */
  shifted?: Key;
}

export const NUMPAD = 3;
const LEFT = 1;
const RIGHT = 2;

/** Code, key code, and the characters without and with Shift. */
const CHARACTER_KEYS: [string, number, string][] = [
  ...[...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter): [string, number, string] => [
    `Key${letter}`,
    letter.charCodeAt(0),
    letter.toLowerCase() + letter,
  ]),
  ...[...')!@#$%^&*('].map((sign, digit): [string, number, string] => [`Digit${digit}`, 48 + digit, digit + sign]),
  ['Space', 32, ' '],
  ['Semicolon', 186, ';:'],
  ['Equal', 187, '=+'],
  ['Comma', 188, ',<'],
  ['Minus', 189, '-_'],
  ['Period', 190, '.>'],
  ['Slash', 191, '/?'],
  ['Backquote', 192, '`~'],
  ['BracketLeft', 219, '[{'],
  ['Backslash', 220, '\\|'],
  ['BracketRight', 221, ']}'],
  ['Quote', 222, `'"`],
];

/** Keys whose `key` and `code` are the same word. */
const NAMED_KEYS: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Pause: 19,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  PrintScreen: 44,
  Insert: 45,
  Delete: 46,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
  NumLock: 144,
  ScrollLock: 145,
  AudioVolumeMute: 173,
  AudioVolumeDown: 174,
  AudioVolumeUp: 175,
  MediaTrackNext: 176,
  MediaTrackPrevious: 177,
  MediaPlayPause: 179,
  AltGraph: 225,
};

/** Key codes of the left and the right key. */
const MODIFIER_KEYS: Record<string, [number, number]> = {
  Shift: [16, 16],
  Control: [17, 17],
  Alt: [18, 18],
  Meta: [91, 92],
};

/** With NumLock off, as in Playwright: the digits need Shift. */
const NUMPAD_KEYS: [name: string, key: string, keyCode: number, withShift?: string][] = [
  ['0', 'Insert', 45, '0'],
  ['1', 'End', 35, '1'],
  ['2', 'ArrowDown', 40, '2'],
  ['3', 'PageDown', 34, '3'],
  ['4', 'ArrowLeft', 37, '4'],
  ['5', 'Clear', 12, '5'],
  ['6', 'ArrowRight', 39, '6'],
  ['7', 'Home', 36, '7'],
  ['8', 'ArrowUp', 38, '8'],
  ['9', 'PageUp', 33, '9'],
  ['Decimal', 'Delete', 46, '.'],
  ['Multiply', '*', 106],
  ['Add', '+', 107],
  ['Subtract', '-', 109],
  ['Divide', '/', 111],
  ['Enter', 'Enter', 13],
];

function keyOf(key: string, code: string, keyCode: number, location = 0): Key {
  const text = key.length === 1 ? key : '';
  return { key, code, keyCode, location, text: key === 'Enter' ? '\r' : text };
}

function* namesAndKeys(): Generator<[string, Key]> {
  for (const [code, keyCode, characters] of CHARACTER_KEYS) {
    const [plain, shifted] = [...characters].map((character) => keyOf(character, code, keyCode));
    if (plain) yield [code, { ...plain, shifted }];
    // A character names itself, whatever is held.
    for (const key of [plain, shifted]) if (key) yield [key.key, key];
  }
  for (const [name, keyCode] of Object.entries(NAMED_KEYS)) yield [name, keyOf(name, name, keyCode)];
  for (const lineEnd of '\n\r') yield [lineEnd, keyOf('Enter', 'Enter', 13)];
  for (const [name, [left, right]] of Object.entries(MODIFIER_KEYS)) {
    yield [name, keyOf(name, `${name}Left`, left, LEFT)];
    yield [`${name}Left`, keyOf(name, `${name}Left`, left, LEFT)];
    yield [`${name}Right`, keyOf(name, `${name}Right`, right, RIGHT)];
  }
  for (const [name, key, keyCode, withShift] of NUMPAD_KEYS) {
    const code = `Numpad${name}`;
    const shiftedCode = withShift === '.' ? 110 : 96 + Number(withShift);
    const shifted = withShift === undefined ? undefined : keyOf(withShift, code, shiftedCode, NUMPAD);
    yield [code, { ...keyOf(key, code, keyCode, NUMPAD), shifted }];
  }
}

/** Every key, under each name that Playwright knows it by. */
export const LAYOUT: ReadonlyMap<string, Key> = new Map(namesAndKeys());

const MAC_MOVES = {
  ArrowLeft: 'moveLeft',
  ArrowRight: 'moveRight',
  ArrowUp: 'moveUp',
  ArrowDown: 'moveDown',
  'Alt+ArrowLeft': 'moveWordLeft',
  'Alt+ArrowRight': 'moveWordRight',
  'Meta+ArrowLeft': 'moveToLeftEndOfLine',
  'Meta+ArrowRight': 'moveToRightEndOfLine',
  'Meta+ArrowUp': 'moveToBeginningOfDocument',
  'Meta+ArrowDown': 'moveToEndOfDocument',
  'Control+KeyA': 'moveToBeginningOfParagraph',
  'Control+KeyE': 'moveToEndOfParagraph',
};

/** On macOS it is the system that turns chords into edits, and it never sees our events. Shift comes first. */
export const MAC_COMMANDS: ReadonlyMap<string, string> = new Map([
  ...Object.entries(MAC_MOVES).flatMap(([chord, move]): [string, string][] => [
    [chord, move],
    [`Shift+${chord}`, `${move}AndModifySelection`],
  ]),
  ...Object.entries({
    Backspace: 'deleteBackward',
    'Shift+Backspace': 'deleteBackward',
    Delete: 'deleteForward',
    'Alt+Backspace': 'deleteWordBackward',
    'Alt+Delete': 'deleteWordForward',
    'Meta+Backspace': 'deleteToBeginningOfLine',
    'Control+KeyK': 'deleteToEndOfParagraph',
    Home: 'scrollToBeginningOfDocument',
    End: 'scrollToEndOfDocument',
    'Shift+Home': 'moveToBeginningOfDocumentAndModifySelection',
    'Shift+End': 'moveToEndOfDocumentAndModifySelection',
    PageUp: 'scrollPageUp',
    PageDown: 'scrollPageDown',
    'Meta+KeyA': 'selectAll',
    'Meta+KeyC': 'copy',
    'Meta+KeyX': 'cut',
    'Meta+KeyV': 'paste',
    'Meta+KeyZ': 'undo',
    'Shift+Meta+KeyZ': 'redo',
  }),
]);
