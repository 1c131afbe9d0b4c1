// Hides the credentials that nobody has told tabyard about, by the names that they go under and by their form.
export const HIDDEN = '***';

const SECRET_NAME =
  /token|secret|passw(?:or)?d|pass ?phrase|credential|authori[sz]ation|cookie|signature|csrf|xsrf|jwt|bearer|assertion|verifier|saml ?re|sess(?:ion)? ?(?:id|key)|(?:api|access|private|auth|app|subscription|license|signing|encryption) ?key|(?:auth|recovery|backup|device|verification|mfa) ?code|^x auth|\b(?:pwd|otp|totp|cvv|cvc)$|^(?:pin|pass|pw)$/;
/** Names that hold a credential in one place and an ordinary word in another, so that the value decides. */
const DOUBTFUL_NAME = /\b(?:key|code|auth|authentication|session|sid|sig|ticket|nonce|hmac)$/;
/** Names that tell something about a credential, and the cursors of paged lists. */
const HARMLESS_NAME =
  /\b(?:type|url|uri|endpoint|count|length|name|policy|required|ttl|methods?|supported|expiry|expires(?: in| at)?|(?:page|next|continuation) token)$/;
const NO_VALUE = /^(?:|true|false|null|undefined)$/;
/** JSON Web Tokens, and the keys of services that give theirs a prefix. */
const KNOWN_FORMS =
  /(?<![\w-])(?:eyJ[\w-]{8,9000}\.[\w-]+\.[\w.-]*|(?:[sr]k_(?:live|test)_|sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|ya29\.|AIza)(?=[\w-]{0,40}\d)[\w-]{20}[\w-]*)|(?<=\bBearer )[\w.~+/=-]{12}[\w.~+/=-]*/g;
const LOGIN = /(?<=:\/\/)[^\s/?#:@"'<>]{0,200}:[^\s/?#"'<>]{1,200}@/g;
const PARAMETER = /(?<=^|[?&#;\s])([\w.%[\]-]{1,100})=([^&#;\s"'<>]+)/g;
const QUOTED_FIELD = /(?<![\w-])([\w-]{1,100})(["']?\s{0,3}[:=]\s{0,3})("[^"\n]{1,8000}"|'[^'\n]{1,8000}')/g;
const MULTIPART_FIELD = /(; name="([^"\r\n]{1,100})"\r\n(?:[^\r\n]{1,200}\r\n){0,3}\r\n)([^\r]*)/g;
const XML_FIELD = /(<(?:\w{1,30}:)?([\w-]{1,100})(?: [^<>]{0,300})?>)([^<\s]+)(?=<\/)/g;
const HTML_FIELD = /<(?:input|meta)\s[^<>]{1,9000}>/gi;
const JSON_START = /^\s*(?:\)\]\}',?\s*)?(?:\{\s*"|\[\s*[[{"])/;
/** A string ends at the first quote that is not escaped. Said in this way, a long one cannot overflow the stack. */
const JSON_TOKEN = /("(?:.*?(?<!\\)(?:\\\\)*"|.*))(\s*:)?|-?\d[\d.eE+-]*|[[\]{}]/g;
/** How deep an address or JSON is followed within another. */
const MAX_NESTING = 3;
const REMEMBERED_NAMES = 2000;

/** `plural` is for such names as `max_tokens`, under which a number is a count. */
type NameKind = 'secret' | 'plural' | 'doubtful' | 'harmless' | 'other';

/** A large body has the same few names over and over. */
const kinds = new Map<string, NameKind>();

function kindOf(name: string): NameKind {
  if (name.length > 100) return 'other';
  const known = kinds.get(name);
  if (known) return known;
  const kind = classify(name);
  // A copy, since a slice would keep the whole body alive.
  if (kinds.set([...name].join(''), kind).size > REMEMBERED_NAMES) kinds.clear();
  return kind;
}

function classify(name: string): NameKind {
  const words = name
    .replace(/%5[bd]/gi, ' ')
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .trim()
    .toLowerCase();
  if (HARMLESS_NAME.test(words)) return 'harmless';
  if (SECRET_NAME.test(words)) return words.endsWith('tokens') ? 'plural' : 'secret';
  return DOUBTFUL_NAME.test(words) ? 'doubtful' : 'other';
}

/** Whether a header, parameter or field of this name and value is taken for a credential. */
export function isCredential(name: string, value: string): boolean {
  const kind = kindOf(name);
  if (kind === 'other' || kind === 'harmless' || NO_VALUE.test(value)) return false;
  if (kind !== 'doubtful') return kind === 'secret' || !/^\d+$/.test(value);
  if (value.length < 10 || /\s|^[A-Z_]+(?:-\d+)?$/.test(value)) return false;
  return /\d/.test(value) || (value.length >= 16 && !/^[a-z]+[_.][a-z_.]+$/.test(value));
}

export function withoutKnownForms(text: string): string {
  return text.replace(KNOWN_FORMS, HIDDEN);
}

/** An address, a header's value, a body or a message, with its credentials hidden and all else as it was. */
export function withoutCredentials(text: string, depth = 0): string {
  return withoutKnownForms(JSON_START.test(text) ? inJson(text, depth) : inText(text, depth));
}

/** The credentials among the parameters of an address or the pairs of a cookie header. */
export function credentialsIn(text: string): string[] {
  return [...text.matchAll(PARAMETER)].flatMap(([, name = '', value = '']) => (isCredential(name, value) ? value : []));
}

function inText(text: string, depth: number): string {
  return text
    .replace(LOGIN, '')
    .replace(MULTIPART_FIELD, (whole, head, name, value) => (isCredential(name, value) ? head + HIDDEN : whole))
    .replace(XML_FIELD, (whole, head, name, value) =>
      name !== 'code' && isCredential(name, value) ? head + HIDDEN : whole,
    )
    .replace(HTML_FIELD, inHtmlField)
    .replace(QUOTED_FIELD, (whole, name, between, value) =>
      isCredential(name, value.slice(1, -1)) ? `${name}${between}${value[0]}${HIDDEN}${value[0]}` : whole,
    )
    .replace(PARAMETER, (_, name, value) => `${name}=${inParameter(name, value, depth)}`);
}

function inHtmlField(tag: string): string {
  const name = /\sname=["']?([^"'\s>]*)/i.exec(tag)?.[1] ?? '';
  return tag.replace(/(\s(?:value|content)=)("[^"]*"|'[^']*'|[^\s>]+)/i, (whole, head, value) =>
    isCredential(name, value.replace(/^["']|["']$/g, '')) ? `${head}"${HIDDEN}"` : whole,
  );
}

function inParameter(name: string, value: string, depth: number): string {
  if (isCredential(name, value)) return HIDDEN;
  if (depth >= MAX_NESTING || !/=|%3[ad]|%2e/i.test(value)) return value;
  try {
    const inner = decodeURIComponent(value);
    const shown = withoutCredentials(inner, depth + 1);
    if (shown === inner) return value;
    return inner === value ? shown : encodeURIComponent(shown);
  } catch {
    return value;
  }
}

/** It edits the text in place. Parsing would round long numbers, and fail on a stream of documents or a cut one. */
function inJson(json: string, depth: number): string {
  /** Each open list or object: the key that it stands under, and the `name` that it has given itself so far. */
  const open: { under: string; isList: boolean; label: string }[] = [];
  let key = '';
  return json.replace(JSON_TOKEN, (token, quoted: string | undefined, colon: string | undefined) => {
    const parent = open.at(-1);
    const name = parent?.isList ? parent.under : key;
    if (colon) key = quoted?.slice(1, -1) ?? '';
    else if (token === '{' || token === '[') open.push({ under: name, isList: token === '[', label: '' });
    else if (token === '}' || token === ']') open.pop();
    else {
      const value = quoted ? stringIn(quoted) : token;
      if (parent && /^(?:name|key)$/.test(name)) parent.label = value;
      // As in { "name": "token", "value": … } and { "token": { "value": … } }.
      const names =
        parent && /^(?:value|id|data|raw)$/.test(name) ? [name === 'value' ? parent.label : '', parent.under] : [name];
      const isNested =
        parent !== undefined &&
        ['secret', 'plural'].includes(kindOf(parent.under)) &&
        /^\S{16}\S*$/.test(value) &&
        kindOf(name) !== 'harmless';
      if (isNested || names.some((known) => isCredential(known, value))) return `"${HIDDEN}"`;
      const shown = quoted && depth < MAX_NESTING && /[=:]/.test(value) ? withoutCredentials(value, depth + 1) : value;
      if (shown !== value) return JSON.stringify(shown);
    }
    return token;
  });
}

function stringIn(quoted: string): string {
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1);
  }
}
