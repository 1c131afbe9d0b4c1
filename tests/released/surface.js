import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

/** Every public name of the build in `root`: its commands and tools with their arguments and choices, flags and exports. */
export async function surfaceOf(root, env) {
  const { catalogueModule, evaluate } = await import(pathToFileURL(path.join(root, 'scripts/build/modules.mjs')));
  const { commands, tools } = (await evaluate("export { default as all } from 'tabyard:catalogue';", [catalogueModule]))
    .all;
  const named = [...commands, ...tools].flatMap(({ name, args, inputSchema }) => [
    name,
    ...Object.entries((args ?? inputSchema).properties ?? {}).flatMap(([key, { enum: choices = [] }]) => [
      `${name}.${key}`,
      ...choices.map((choice) => `${name}.${key}=${choice}`),
    ]),
  ]);
  const help = execFileSync(process.execPath, [path.join(root, 'dist/tabyard.cjs'), 'help'], { env, encoding: 'utf8' });
  const flags = help.match(/(?<=^ {2})--[\w-]+/gm);
  const exported = Object.keys(await import(pathToFileURL(path.join(root, 'dist/index.js'))));
  return [...named, ...flags, ...exported.map((name) => `export ${name}`)];
}
