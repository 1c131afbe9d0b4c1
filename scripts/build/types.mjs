// The library's type declarations, with each command's arguments and result from its declaration.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { evaluate } from './modules.mjs';
import { inRoot } from './project.mjs';

const comment = (text) => (text ? `/** ${text.replaceAll('*/', '*\\/')} */ ` : '');

/** `absent` is what an optional field may be beside its type. */
function typeOf(schema, absent = '') {
  const { type, enum: choices, anyOf, items, properties, required = [], additionalProperties } = schema;
  const inner = (part) => typeOf(part, absent);
  if (anyOf) return anyOf.map(inner).join(' | ');
  if (choices || 'const' in schema) return (choices ?? [schema.const]).map((one) => JSON.stringify(one)).join(' | ');
  if (type === 'array') return `Array<${inner(items)}>`;
  if (type !== 'object') return type === 'integer' ? 'number' : [type ?? 'unknown'].flat().join(' | ');
  if (!properties) return `Record<string, ${inner(additionalProperties ?? {})}>`;
  const fields = Object.entries(properties).map(
    ([name, part]) =>
      comment(part.description) +
      (required.includes(name) ? `${name}: ${inner(part)}` : `${name}?: ${inner(part)}${absent}`),
  );
  // An empty object type would take any argument.
  return fields.length > 0 ? `{ ${fields.join('; ')} }` : 'Record<string, never>';
}

export async function writeTypes() {
  execFileSync(process.execPath, [inRoot('node_modules/typescript/bin/tsc'), '-p', inRoot('src/client')], {
    stdio: 'inherit',
  });
  const { commands, commandEntry, methodName, z } = await evaluate(`
    export { z } from 'zod';
    export { commandEntry } from './src/commands/catalogue.ts';
    export { commands } from './src/commands/registry.ts';
    export { methodName } from './src/protocol/catalogue.ts';`);
  const resultOf = ({ result }) => {
    if (!result) return 'undefined';
    return typeOf(z.toJSONSchema(result)) + (result.safeParse(undefined).success ? ' | undefined' : '');
  };
  const argsOf = (command) => typeOf(commandEntry(command).args, ' | undefined');
  const declaration = (name, type) => {
    const members = commands.map((each) => `  ${comment(each.summary)}${methodName(each.name)}: ${type(each)};\n`);
    return `export interface ${name} {\n${members.join('')}}\n`;
  };
  fs.appendFileSync(
    inRoot('dist/types/client/library.d.ts'),
    declaration('CommandArgs', argsOf) + declaration('CommandResults', resultOf),
  );
}
