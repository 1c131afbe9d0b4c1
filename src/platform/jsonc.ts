// Edits JSON with comments and trailing commas, and leaves the rest of the text as it is. jsonc-parser's own `modify`
// deletes the comment before a property that it removes, and moves the last property's comment to one that it adds.
import { createScanner, type Node, type ParseError, parseTree } from 'jsonc-parser';

/** The tree, or the first fault in the text. */
export function parseJsonc(text: string): { root: Node; fault?: undefined } | { root?: undefined; fault: ParseError } {
  const faults: ParseError[] = [];
  const root = parseTree(text, faults, { allowTrailingComma: true });
  return faults[0] ? { fault: faults[0] } : { root: root as Node };
}

/** The text with the value at `path` replaced, added or, for `undefined`, removed. The path must lead through objects. */
export function withValue(text: string, path: string[], value: unknown): string {
  const { root } = parseJsonc(text);
  if (!root) throw new Error('Only well-formed JSON can be edited.');
  const node = nodeAt(root, path);
  if (value === undefined) return node?.parent ? withoutProperty(text, node.parent) : text;
  if (node) return spliced(text, node.offset, endOf(node), JSON.stringify(value));
  const [above, name = ''] = [path.slice(0, -1), path.at(-1)];
  const object = nodeAt(root, above);
  return object ? withProperty(text, object, path.length, name, value) : withValue(text, above, { [name]: value });
}

/** Where a name is repeated, the last one that leads all the way. */
function nodeAt(node: Node, [name, ...rest]: string[]): Node | undefined {
  if (name === undefined) return node;
  const found = (node.type === 'object' ? (node.children ?? []) : []).map(({ children: [key, value] = [] }) =>
    key?.value === name && value ? nodeAt(value, rest) : undefined,
  );
  return found.findLast(Boolean);
}

function withProperty(text: string, object: Node, depth: number, name: string, value: unknown): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const lineAt = (level: number): string => newline + unit.repeat(level);
  // A list stays on its line, as people write short ones.
  const json = JSON.stringify(value, undefined, Array.isArray(value) ? '' : unit).replaceAll('\n', lineAt(depth));
  const last = object.children?.at(-1);
  const [start, closing] = [last ? endOf(last) : object.offset + 1, endOf(object) - 1];
  const comma = last && commaAfter(text, last) === undefined ? ',' : '';
  const comments = text.slice(start, closing).trimEnd();
  const added = `${lineAt(depth)}${JSON.stringify(name)}: ${json}${lineAt(depth - 1)}`;
  return spliced(text, start, closing, comma + comments + added);
}

function withoutProperty(text: string, property: Node): string {
  const comma = commaAfter(text, property);
  const rest = comma === undefined ? text : spliced(text, comma, comma + 1, '');
  const indent = /\r?\n[ \t]*$/.exec(rest.slice(0, property.offset))?.[0] ?? '';
  const ownsLine = /^[ \t]*\r?\n/.test(rest.slice(endOf(property)));
  const shorter = spliced(rest, property.offset - (ownsLine ? indent.length : 0), endOf(property), '');
  // Plain JSON stays plain JSON, so the property that is now last loses its comma.
  const previous = comma === undefined ? property.parent?.children?.at(-2) : undefined;
  const spare = previous && commaAfter(text, previous);
  return spare === undefined ? shorter : spliced(shorter, spare, spare + 1, '');
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function spliced(text: string, start: number, end: number, content: string): string {
  return text.slice(0, start) + content + text.slice(end);
}
