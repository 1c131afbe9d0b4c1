// The values of IndexedDB as JSON, in the encoding that Playwright's storage state uses.

type Encoded = Record<string, unknown>;

const CONSTANTS: Record<string, unknown> = {
  undefined,
  null: null,
  NaN: Number.NaN,
  Infinity: Number.POSITIVE_INFINITY,
  '-Infinity': Number.NEGATIVE_INFINITY,
  '-0': -0,
};
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

const isRecord = (value: unknown): value is Encoded =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
const toBase64 = (bytes: Uint8Array): string => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
const fromBase64 = (text: unknown): ArrayBuffer =>
  Uint8Array.from(atob(String(text)), (sign) => sign.charCodeAt(0)).buffer;

/** Whether JSON holds the value as it is. */
export function isPlain(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return true;
  if (seen.has(value) || !(Array.isArray(value) || isRecord(value))) return false;
  seen.add(value);
  return Object.values(value).every((part) => isPlain(part, seen));
}

/** It throws on what the encoding has no form for, such as a `CryptoKey` or a `Blob`. */
export function encode(value: unknown, ids = new Map<unknown, number>()): unknown {
  const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
  if (constant) return { v: constant };
  if (typeof value === 'bigint') return { bi: String(value) };
  if (typeof value !== 'object') return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
  const [kind] = Object.entries(TYPED_ARRAYS).find(([, type]) => value instanceof type) ?? [];
  if (kind && ArrayBuffer.isView(value))
    return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k: kind } };
  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.set(value, ids.size + 1).size;
  if (Array.isArray(value)) return { a: value.map((item) => encode(item, ids)), id };
  if (isRecord(value)) return { o: Object.entries(value).map(([k, v]) => ({ k, v: encode(v, ids) })), id };
  throw new Error(`it holds a ${value?.constructor.name}`);
}

export function decode(encoded: unknown, byId = new Map<unknown, unknown>()): unknown {
  if (!isRecord(encoded)) return encoded;
  const { v, bi, d, r, ab, ta, ref, a, o, id } = encoded as Record<string, Encoded | undefined>;
  if (v !== undefined) return CONSTANTS[String(v)];
  if (bi !== undefined) return BigInt(String(bi));
  if (d !== undefined) return new Date(String(d));
  if (r) return new RegExp(String(r.p), String(r.f));
  if (ab) return fromBase64(ab.b);
  if (ta) return new TYPED_ARRAYS[ta.k as 'ui8'](fromBase64(ta.b));
  if (ref !== undefined) return byId.get(ref);
  const whole: Encoded | unknown[] = a ? [] : {};
  byId.set(id, whole);
  if (Array.isArray(a) && Array.isArray(whole)) for (const item of a) whole.push(decode(item, byId));
  else if (Array.isArray(o)) for (const part of o) Reflect.set(whole, part.k, decode(part.v, byId));
  else throw new Error('it holds a value of an unknown kind');
  return whole;
}
