import { type KeyEvent, MODIFIER_BITS } from '../driver/input.ts';
import { Refusal } from '../protocol/refusal.ts';
import { nearest } from '../text/nearest.ts';
import { type Key, LAYOUT, MAC_COMMANDS } from './key-layout.ts';

const ALIASES = {
  Ctrl: 'Control',
  Cmd: 'Meta',
  Command: 'Meta',
  Win: 'Meta',
  Super: 'Meta',
  Option: 'Alt',
  Esc: 'Escape',
  Return: 'Enter',
  Del: 'Delete',
  Spacebar: 'Space',
  Plus: '+',
  Up: 'ArrowUp',
  Down: 'ArrowDown',
  Left: 'ArrowLeft',
  Right: 'ArrowRight',
};

const KEY_ADVICE = 'name a key or a chord, such as Enter, ArrowDown or Control+a; for text, use type';

const LONG_NAMES = [...[...LAYOUT.keys()].filter((name) => name.length > 1), 'ControlOrMeta'];
const BY_LOWER_CASE = new Map([
  ...LONG_NAMES.map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(ALIASES).map(([alias, name]) => [alias.toLowerCase(), name] as const),
]);

/** The keys of a chord such as `Shift+Tab` or `Control++`, in the order of pressing, under their proper names. */
export function parseChord(chord: string, platform: string = process.platform): string[] {
  // A plus sign divides two keys, unless it stands where a key is due.
  const names = [...`${chord}+`.matchAll(/(\+|[^+]+)\+/gy)].map(([, name = '']) => name);
  if (!chord || names.join('+') !== chord) {
    throw new Refusal('invalid_arguments', `${JSON.stringify(chord.slice(0, 40))} is no key or chord.`, KEY_ADVICE);
  }
  return names.map((name) => properName(name.trim() || name, platform));
}

/** Whether a key types this character. Any other has to be inserted as text. */
export function canType(character: string): boolean {
  return character.length === 1 && LAYOUT.has(character);
}

/** Whether a key's event copies, cuts or pastes. */
export function isClipboardKey(event: KeyEvent): boolean {
  const { code = '', modifiers = 0, commands = [] } = event;
  const { Shift, Control, Meta } = MODIFIER_BITS;
  if (event.type === 'keyUp') return false;
  if (commands.some((command) => /^(copy|cut|paste)/i.test(command))) return true;
  if (/^Key[CVX]$/.test(code)) return (modifiers & (Control | Meta)) !== 0;
  return /^(Insert|Numpad0)$/.test(code)
    ? (modifiers & (Shift | Control)) !== 0
    : /^(Delete|NumpadDecimal)$/.test(code) && modifiers === Shift;
}

/** The keys that are held in one tab, and the events that press and release them. */
export class KeyState {
  /** By code. */
  private readonly held = new Map<string, Key>();

  constructor(private readonly platform: string = process.platform) {}

  /** The `modifiers` of any input event. */
  get modifiers(): number {
    return this.heldModifiers().reduce((mask, [, bit]) => mask | bit, 0);
  }

  copy(): KeyState {
    const copy = new KeyState(this.platform);
    for (const [code, key] of this.held) copy.held.set(code, key);
    return copy;
  }

  down(name: string): KeyEvent {
    const key = this.keyFor(name);
    const repeat = this.held.has(key.code);
    this.held.set(key.code, key);
    const text = this.modifiers & ~MODIFIER_BITS.Shift ? '' : key.text;
    return { type: 'keyDown', ...this.describe(key), text, repeat, commands: this.editingCommands(key) };
  }

  up(name: string): KeyEvent {
    const key = this.keyFor(name);
    this.held.delete(key.code);
    return { type: 'keyUp', ...this.describe(key) };
  }

  private keyFor(name: string): Key {
    const key = LAYOUT.get(properName(name, this.platform)) as Key;
    return (this.modifiers & MODIFIER_BITS.Shift && key.shifted) || key;
  }

  private describe({ key, code, keyCode, location }: Key): Omit<KeyEvent, 'type'> {
    return { modifiers: this.modifiers, key, code, keyCode, location };
  }

  private heldModifiers(): [string, number][] {
    const keys = [...this.held.values()];
    return Object.entries(MODIFIER_BITS).filter(([name]) => keys.some(({ key }) => key === name));
  }

  private editingCommands({ code }: Key): string[] {
    if (this.platform !== 'darwin') return [];
    const command = MAC_COMMANDS.get([...this.heldModifiers().map(([name]) => name), code].join('+'));
    return command ? [command] : [];
  }
}

function properName(given: string, platform: string): string {
  const name = LAYOUT.has(given) ? given : BY_LOWER_CASE.get(given.toLowerCase());
  if (name === 'ControlOrMeta') return platform === 'darwin' ? 'Meta' : 'Control';
  if (name) return name;
  const close = nearest(given, LONG_NAMES);
  throw new Refusal(
    'invalid_arguments',
    `There is no key ${JSON.stringify(given.slice(0, 40))}.${close ? ` Did you mean ${close}?` : ''}`,
    KEY_ADVICE,
  );
}
