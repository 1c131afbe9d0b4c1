import type { CommandGrammar, JsonSchema } from '../protocol/catalogue.ts';

export function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** How an argument's value is shown: `TARGET`, `accept|dismiss`. */
export function placeholder(name: string, schema: JsonSchema = {}): string {
  return (schema.items ?? schema).enum?.join('|') ?? kebabCase(name).toUpperCase();
}

/** The command with its positional arguments and the flags that it cannot do without: `select TARGET VALUES...`. */
export function usageOf({ name, args, positionals = [] }: CommandGrammar): string {
  const { properties = {}, required = [] } = args;
  const words = positionals.map((key) => {
    const word = placeholder(key, properties[key]) + (properties[key]?.type === 'array' ? '...' : '');
    return required.includes(key) ? word : `[${word}]`;
  });
  const flags = required.filter((key) => !positionals.includes(key));
  return [name, ...words, ...flags.map((key) => `--${kebabCase(key)} ${placeholder(key, properties[key])}`)].join(' ');
}
