import { lineIn } from './source.ts';

/** Playwright's classes, by the names that its errors give them. */
export type Kind =
  | 'apiRequestContext'
  | 'browser'
  | 'browserContext'
  | 'dialog'
  | 'download'
  | 'elementHandle'
  | 'fileChooser'
  | 'frame'
  | 'keyboard'
  | 'locator'
  | 'mouse'
  | 'page'
  | 'touchscreen'
  | 'tracing';

/** A program's call of one of Playwright's asynchronous methods. */
export interface ApiCall {
  kind: Kind;
  self: object;
  method: string;
  args: unknown[];
  line: number | undefined;
}

export type Proceed = (call: ApiCall) => Promise<unknown>;
/** One concern's part in each call. It may change the call, or answer it itself. */
export type Layer = (call: ApiCall, proceed: Proceed) => Promise<unknown>;
type Method = (this: object, ...args: unknown[]) => unknown;

/** The methods that do something to a page, as a person could. */
export const ACTIONS: ReadonlySet<string> = new Set(
  (
    'goto goBack goForward reload setContent setViewportSize close click dblclick tap hover focus blur fill clear ' +
    'type press pressSequentially insertText check uncheck setChecked selectOption selectText setInputFiles dragTo ' +
    'dragAndDrop dispatchEvent scrollIntoViewIfNeeded down up move wheel'
  ).split(' '),
);

const AsyncFunction = (async () => {}).constructor;
/** These return promises too, from behind a decorator. */
const DECORATED = new Set(
  (
    'boundingBox clear dblclick evaluate evaluateHandle fetch newPage removeLocatorHandler route routeWebSocket ' +
    'screenshot scrollIntoViewIfNeeded selectText start startChunk startHar stop stopChunk stopHar unroute unrouteAll ' +
    'waitForEvent waitForLoadState waitForNavigation waitForRequest waitForResponse'
  ).split(' '),
);

/** Replaces a public method for every object of the sample's class. */
export function wrapMethod(sample: object, name: string, wrap: (original: Method) => Method): void {
  const prototype = Object.getPrototypeOf(sample);
  prototype[name] = wrap(prototype[name]);
}

/** Leads a program's Playwright calls through layers. Playwright's own calls, and ours, go straight to the method. */
export class Api {
  private readonly adopted = new Set<object>();
  private readonly proceed: Proceed;

  /** `ownFiles` are the paths under which Playwright's code and ours lie. */
  constructor(
    layers: Layer[],
    private readonly ownFiles: string[],
  ) {
    this.proceed = layers.reduceRight<Proceed>(
      (inner, layer) => (call) => layer(call, inner),
      (call) => this.perform(call),
    );
  }

  /** Playwright exports no classes, so each is taken from the first object of it that we meet. */
  adopt(kind: Kind, sample: object): void {
    const prototype = Object.getPrototypeOf(sample);
    if (this.adopted.has(prototype)) return;
    this.adopted.add(prototype);
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      const isAsync = value instanceof AsyncFunction || DECORATED.has(name);
      if (isAsync && !name.startsWith('_')) wrapMethod(sample, name, (original) => this.lead(kind, name, original));
    }
  }

  private lead(kind: Kind, method: string, original: Method): Method {
    const { ownFiles, proceed } = this;
    return function wrapper(...args) {
      const site: { stack?: string } = {};
      Error.captureStackTrace(site, wrapper);
      const caller = site.stack?.split('\n', 2)[1] ?? '';
      if (ownFiles.some((file) => caller.includes(file))) return original.apply(this, args);
      return proceed({ kind, self: this, method, args, line: lineIn(site.stack) });
    };
  }

  private async perform({ kind, self, method, args }: ApiCall): Promise<unknown> {
    try {
      const result = await (Reflect.get(self, method) as Method).apply(self, args);
      const first = Array.isArray(result) ? result[0] : result;
      if (typeof first?.asElement === 'function' && first.asElement()) this.adopt('elementHandle', first);
      return result;
    } catch (error) {
      if (error instanceof Error) rename(error, `${kind}.${method}`);
      throw error;
    }
  }
}

/** Playwright names a call after the last method that outside code entered, which our wrappers make an inner one. */
function rename(error: Error, name: string): void {
  const { message } = error;
  error.message = message.replace(/^[a-z]\w*\.[\w$]+(?=: )/, () => name);
  error.stack = error.stack?.replace(message, () => error.message);
}
