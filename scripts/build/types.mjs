// The library's type declarations, with each command's arguments from the catalogue.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { catalogueModule, evaluate } from './modules.mjs';
import { inRoot } from './project.mjs';

const comment = (text) => (text ? `/** ${text.replaceAll('*/', '*\\/')} */ ` : '');

function typeOf({ type, enum: choices, items, properties, required = [], additionalProperties }) {
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join(' | ');
  if (type === 'array') return `Array<${typeOf(items)}>`;
  if (type !== 'object') return type === 'integer' ? 'number' : type;
  if (additionalProperties) return `Record<string, ${typeOf(additionalProperties)}>`;
  const fields = Object.entries(properties ?? {}).map(
    ([name, schema]) => `${comment(schema.description)}${name}${required.includes(name) ? '' : '?'}: ${typeOf(schema)}`,
  );
  return `{ ${fields.join('; ')} }`;
}

export async function writeTypes() {
  execFileSync(process.execPath, [inRoot('node_modules/typescript/bin/tsc'), '-p', inRoot('src/client')], {
    stdio: 'inherit',
  });
  const { catalogue, methodName } = await evaluate(
    `export { default as catalogue } from 'tabyard:catalogue'; export { methodName } from './src/client/library.ts';`,
    [catalogueModule],
  );
  const members = catalogue.commands.map(
    ({ name, summary, args }) => `  ${comment(summary)}${methodName(name)}: ${typeOf(args)};\n`,
  );
  fs.appendFileSync(inRoot('dist/types/client/library.d.ts'), `export interface CommandArgs {\n${members.join('')}}\n`);
}
