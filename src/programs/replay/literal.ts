const IDENTIFIER = /^[a-z_$][\w$]*$/i;
/** JSON leaves these as they are, though they end a line or hide what follows them. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/**
 * A value as JavaScript. Whatever a text holds, it stays one string on one line. `special` may give the code for an
 * object; any other that is no plain data throws a `TypeError`.
 */
export function literal(value: unknown, special?: (object: object) => string | undefined): string {
  const inner = (part: unknown): string => literal(part, special);
  if (typeof value === 'string') return stringLiteral(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null || value instanceof RegExp) return String(value);
  const code = special?.(value);
  if (code !== undefined) return code;
  if (Buffer.isBuffer(value)) return `Buffer.from('${value.toString('base64')}', 'base64')`;
  if (value instanceof Date) return `new Date(${value.getTime()})`;
  if (Array.isArray(value)) return `[${value.map(inner).join(', ')}]`;
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    throw new TypeError(`A ${value.constructor.name} cannot be written down.`);
  }
  const fields = Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([key, field]) => `${keyLiteral(key)}: ${inner(field)}`);
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
}

function keyLiteral(key: string): string {
  if (key === '__proto__') return "['__proto__']";
  return IDENTIFIER.test(key) ? key : stringLiteral(key);
}

function stringLiteral(text: string): string {
  const body = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (found) => ({ '\\"': '"', "'": "\\'" })[found] ?? found);
  return `'${body.replace(INVISIBLE, (letter) => `\\u{${letter.codePointAt(0)?.toString(16)}}`)}'`;
}
