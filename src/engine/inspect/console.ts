import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../../drivers/chromium/cdp/session.ts';
import { withoutLogin } from '../../parsers/address.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { shortened } from '../../view/line.ts';

export const LEVELS = ['error', 'warning', 'info', 'debug'] as const;
type Level = (typeof LEVELS)[number];

export interface ConsoleMessage {
  level: Level;
  text: string;
  /** The script and line that it came from. */
  source?: string;
  /** An exception that nothing caught. */
  uncaught?: true;
}

/** Of each kind, so that chatter never pushes an error out. */
const MOST_MESSAGES = 300;
const LONGEST_MESSAGE = 2000;
const LEVEL_OF: Record<string, Level> = {
  error: 'error',
  assert: 'error',
  warning: 'warning',
  debug: 'debug',
  verbose: 'debug',
};

/** What messages are counted and dropped by. */
export type MessageKind = Level | 'uncaught';

export const kindOf = ({ level, uncaught }: ConsoleMessage): MessageKind => (uncaught ? 'uncaught' : level);

/** A tab's latest console messages, as text. */
export class ConsoleLog {
  private readonly kept: { message: ConsoleMessage; page: number }[] = [];
  private readonly counts = new Map<MessageKind, { kept: number; dropped: number; droppedOfPage: number }>();
  private page = 0;
  private heard = 0;

  constructor(private readonly onUncaught: (message: string) => void) {}

  list(allPages: boolean): ConsoleMessage[] {
    return this.kept.filter(({ page }) => allPages || page === this.page).map(({ message }) => message);
  }

  /** How many messages of these kinds are missing from `list`. */
  dropped(kinds: MessageKind[], allPages: boolean): number {
    return kinds.reduce((sum, kind) => sum + (this.counts.get(kind)?.[allPages ? 'dropped' : 'droppedOfPage'] ?? 0), 0);
  }

  clear(): void {
    this.counts.clear();
    this.kept.length = 0;
  }

  turnPage(): void {
    this.page++;
    for (const count of this.counts.values()) count.droppedOfPage = 0;
  }

  follow(cdp: CdpSession): void {
    cdp.on('Runtime.consoleAPICalled', ({ type, args, stackTrace }) => {
      const text = formatted(args);
      if (text) this.add({ level: LEVEL_OF[type] ?? 'info', text, source: sourceOf(stackTrace?.callFrames[0]) });
      // The page keeps every object that was logged for as long as we might ask about it.
      if (++this.heard % 100 === 0) cdp.post('Runtime.releaseObjectGroup', { objectGroup: 'console' });
    });
    cdp.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text, url = '', lineNumber } }) => {
      const told = String(exception?.description ?? exception?.value ?? text.replace(/^Uncaught /, 'error '));
      this.add({ level: 'error', text: told, source: sourceOf({ url, lineNumber }), uncaught: true });
      this.onUncaught(shortened(withoutCredentials(told.slice(0, LONGEST_MESSAGE).replace(/\n\s+at .*/s, '')), 500));
    });
    cdp.on('Log.entryAdded', ({ entry: { level, text, url = '', lineNumber } }) => {
      this.add({ level: LEVEL_OF[level] ?? 'info', text, source: sourceOf({ url, lineNumber }) });
    });
    cdp.post('Log.enable');
  }

  private add(message: ConsoleMessage): void {
    // A slice of a string keeps all of it alive. A copy does not.
    if (message.text.length > LONGEST_MESSAGE)
      message.text = structuredClone(
        `${message.text.slice(0, LONGEST_MESSAGE)}… (cut from ${message.text.length} characters)`,
      );
    this.kept.push({ message, page: this.page });
    const kind = kindOf(message);
    const count = this.counts.get(kind) ?? { kept: 0, dropped: 0, droppedOfPage: 0 };
    this.counts.set(kind, count);
    if (++count.kept <= MOST_MESSAGES) return;
    const [oldest] = this.kept.splice(
      this.kept.findIndex((entry) => kindOf(entry.message) === kind),
      1,
    );
    count.kept--;
    count.dropped++;
    if (oldest?.page === this.page) count.droppedOfPage++;
  }
}

function sourceOf(place: { url: string; lineNumber?: number } | undefined): string | undefined {
  if (!place?.url) return undefined;
  return `${shortened(withoutLogin(place.url), 200)}${place.lineNumber === undefined ? '' : `:${place.lineNumber + 1}`}`;
}

function formatted([first, ...rest]: Protocol.Runtime.RemoteObject[]): string {
  if (!first) return '';
  const fill = (mark: string): string => {
    const given = rest.shift();
    return given ? (mark === '%c' ? '' : shown(given)) : mark;
  };
  const head = first.type === 'string' ? String(first.value).replace(/%[sdifoOc]/g, fill) : shown(first);
  return [head, ...rest.map(shown)].join(' ');
}

function shown({ value, description, preview, subtype, type }: Protocol.Runtime.RemoteObject): string {
  if (!preview || (subtype !== undefined && subtype !== 'array'))
    return String(description ?? (type === 'undefined' ? type : value));
  const parts = preview.properties.map((part) => {
    const text = part.type === 'string' ? JSON.stringify(part.value) : part.value;
    return subtype === 'array' ? text : `${part.name}: ${text}`;
  });
  const inner = [...parts, ...(preview.overflow ? ['…'] : [])].join(', ');
  return subtype === 'array' ? `[${inner}]` : `{${inner}}`;
}
