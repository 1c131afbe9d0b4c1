/** A program's value as JSON. What JSON would drop or choke on is given in the nearest form that it has. */
export function resultJson(value: unknown): string | undefined {
  const ancestors: unknown[] = [];
  const originals: unknown[] = [];
  return JSON.stringify(value, function (this: Record<string, unknown>, key, converted: unknown) {
    const depth = ancestors.lastIndexOf(this) + 1;
    ancestors.length = originals.length = depth;
    const original = this[key];
    if (originals.includes(original)) return '[circular]';
    const plain = plainForm(original, converted);
    if (typeof plain === 'object' && plain !== null) {
      ancestors.push(plain);
      originals.push(original);
    }
    return plain;
  });
}

/** `converted` is what the value's own `toJSON` made of it. */
function plainForm(value: unknown, converted: unknown): unknown {
  if (typeof value === 'bigint' || value instanceof RegExp || value instanceof Error) return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Promise) return '[a promise, which was not awaited]';
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return `[${value.byteLength} bytes]`;
  return playwrightForm(value) ?? converted;
}

/** Playwright's objects hold its whole connection, and nothing that a reader could use. */
function playwrightForm(value: object): string | undefined {
  if ([Object.prototype, null].includes(Object.getPrototypeOf(value))) return undefined;
  const has = (method: string): boolean => typeof Reflect.get(value, method) === 'function';
  const name = value.constructor.name.replace(/^_|\d+$/g, '');
  if (has('url')) return `[${name} ${(value as { url(): string }).url()}]`;
  if (has('normalize') || has('jsonValue')) return `[${String(value)}]`;
  return has('getByRole') || has('prependListener') ? `[${name}]` : undefined;
}
