/** Masks the keys and values in JSON. Masking it as text could break it, as where a PIN is a number. */
export function maskedJson(json: string, mask: (text: string) => string): string {
  if (mask(json) === json) return json;
  return JSON.stringify(JSON.parse(json), (_, value) => {
    if (typeof value === 'string') return mask(value);
    if (typeof value === 'number') return mask(String(value)) === String(value) ? value : mask(String(value));
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [mask(key), field]));
  });
}
