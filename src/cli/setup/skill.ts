// A copy of the skill in an agent product's folder. What its user has edited or added there stays as it is.
import fs from 'node:fs';
import path from 'node:path';
import { contentsOf, type Digests, digestOf, isEdited, removeEmptyFolders } from '../../platform/installed-files.ts';
import { writeAtomically } from '../../platform/write.ts';

export const SKILL = path.join(import.meta.dirname, '..', 'skill');

/** The skill of version 0.1.0, whose setup noted no digests. */
export const FIRST_DIGESTS: Digests = {
  'SKILL.md': '53acc726b03185f036fa9ef93cea99d390dc38cbcedb08a82b7f3a46531ae5ee',
  'references/debugging.md': 'e4368c0db55a2b845dc8e5e839c02519ccd66c2718a71e0dd05d5df5f0fce6ce',
  'references/programs.md': '92e590d83209e5b4f276ee9cd13caa653826ff553ab98c7e3cc5f63454feb765',
  'references/refusals.md': 'fb542b63bb5a6be05ecd0d460ea7085ffcc4be482355413b58593aca0241b364',
};

/** `written` is what setup last put there. Returns the same for next time, and the edited files that it has left. */
export function renewSkill(folder: string, written: Digests): { digests: Digests; edited: string[] } {
  const contents = contentsOf(SKILL);
  const digests = Object.fromEntries([...contents].map(([name, content]) => [name, digestOf(content)]));
  const edited = [...contents.keys()].filter((name) => isEdited(path.join(folder, name), written[name], digests[name]));
  removeSkill(folder, Object.fromEntries(Object.entries(written).filter(([name]) => !contents.has(name))));
  for (const [name, content] of contents) {
    if (edited.includes(name)) continue;
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeAtomically(path.join(folder, name), content, { mode: 0o666 });
  }
  return { digests, edited };
}

export function removeSkill(folder: string, written: Digests): void {
  for (const [name, digest] of Object.entries(written)) {
    if (!isEdited(path.join(folder, name), digest)) fs.rmSync(path.join(folder, name), { force: true });
  }
  removeEmptyFolders(folder);
}
