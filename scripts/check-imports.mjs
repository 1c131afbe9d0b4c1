// Holds the import directions between the folders of src/. Usage: node scripts/check-imports.mjs [ROOT]
import fs from 'node:fs';
import path from 'node:path';
import { root as projectRoot, sourceFiles } from './build/project.mjs';

/** The contract, and the pure code that every other folder shares. */
const SHARED = ['protocol', 'text', 'parsers', 'geometry'];
const FRONT_END = ['client', 'tabyard:catalogue'];

/** What each folder may import. It may also import whatever those may. */
const MAY_IMPORT = {
  protocol: [],
  text: ['protocol'],
  parsers: ['text'],
  geometry: ['protocol'],
  platform: SHARED,
  'in-page': SHARED,
  view: SHARED,
  driver: SHARED,
  drivers: ['driver', 'platform'],
  engine: ['drivers', 'view', 'tabyard:in-page'],
  sessions: ['engine', 'tabyard:page-hooks', 'tabyard:page-clipboard'],
  policy: ['platform', 'drivers', 'view'],
  render: ['engine', 'policy'],
  enforcement: ['sessions', 'policy'],
  oversight: ['enforcement'],
  programs: ['sessions', 'drivers', 'enforcement', 'render'],
  commands: ['programs', 'oversight', 'tabyard:commands'],
  pipeline: ['commands'],
  daemon: ['pipeline', 'mcp'],
  client: ['protocol', 'platform', 'tabyard:catalogue'],
  mcp: [...FRONT_END, 'agent', 'tabyard:handoff-card'],
  agent: FRONT_END,
  dashboard: SHARED,
  cli: [...FRONT_END, 'mcp'],
  extension: SHARED,
};

/** Their code runs in pages or in the browser, or is pure. */
const WITHOUT_NODE = [...SHARED, 'in-page', 'view', 'extension', 'dashboard'];

// By pattern, since a bundler's own list leaves out imports of types.
const IMPORT = /(?:^(?:import|export)\b[^;'"]*?\bfrom\s+|^import\s+|\bimport\(\s*)['"]([^'"]+)['"]/gm;

const reach = (folder) => [folder, ...(MAY_IMPORT[folder] ?? []).flatMap(reach)];
const folderOf = (file) => file.match(/^src\/([^/]+)\//)?.[1] ?? file;

function mayImport(file, specifier) {
  const folder = folderOf(file);
  if (specifier.startsWith('node:')) return !WITHOUT_NODE.includes(folder);
  if (specifier.startsWith('tabyard:')) return reach(folder).includes(specifier);
  return !specifier.startsWith('.') || reach(folder).includes(folderOf(path.posix.join(file, '..', specifier)));
}

function faultsIn(root, file) {
  if (!Object.hasOwn(MAY_IMPORT, folderOf(file))) return [`${file}: its folder is not in the table of imports`];
  const specifiers = [...fs.readFileSync(path.join(root, file), 'utf8').matchAll(IMPORT)].map(([, name]) => name);
  return specifiers.filter((name) => !mayImport(file, name)).map((name) => `${file}: may not import ${name}`);
}

const root = path.resolve(process.argv[2] ?? projectRoot);
const files = sourceFiles(root).filter((file) => /\.tsx?$/.test(file) && file !== 'src/build.d.ts');
const faults = files.flatMap((file) => faultsIn(root, file));
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
