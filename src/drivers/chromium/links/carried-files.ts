// Uploads for a browser that cannot read this machine's files: the bytes go over the connection.
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { lookup } from 'mrmime';
import { tooLarge } from '../../../protocol/limits.ts';
import type { Operation } from '../../../protocol/operation.ts';
import { Refusal } from '../../../protocol/refusal.ts';
import type { CdpConnection } from '../cdp/connection.ts';
import type { CdpSession } from '../cdp/session.ts';

const MAX_CARRIED_BYTES = 100 * 2 ** 20;
const CHUNK_BYTES = 2 ** 20;

/** Sites check an upload's type, which a browser takes from the file's name. mrmime lists no vendor's types. */
const OFFICE_TYPES = new Map([
  ['.docx', 'application/vnd.openxmlformats-officedocument.wordprocessingml.document'],
  ['.pptx', 'application/vnd.openxmlformats-officedocument.presentationml.presentation'],
  ['.xls', 'application/vnd.ms-excel'],
  ['.xlsx', 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'],
]);

// These three run in the page: the first on the field, and the others on what the first gives.
const BEGIN = 'function () { return { field: this, parts: {} }; }';
const ADD = `function (index, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  (this.parts[index] ??= []).push(bytes);
}`;
const GIVE = `function (files) {
  const transfer = new DataTransfer();
  files.forEach(({ name, ...facts }, index) => transfer.items.add(new File(this.parts[index] ?? [], name, facts)));
  this.field.files = transfer.files;
  this.field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  this.field.dispatchEvent(new Event('change', { bubbles: true }));
}`;

/** Commands and programs then upload as they would to a local browser. */
export function sendFilesAsBytes(cdp: CdpConnection): void {
  cdp.substitute('DOM.setFileInputFiles', carry);
}

async function carry(op: Operation, cdp: CdpSession, wish: Protocol.DOM.SetFileInputFilesRequest): Promise<void> {
  const facts = await Promise.all(wish.files.map(factsOf));
  if (facts.reduce((sum, { size }) => sum + size, 0) > MAX_CARRIED_BYTES) {
    throw tooLarge('An upload to a browser that cannot read this machine’s files', MAX_CARRIED_BYTES);
  }
  const call = async (objectId: string | undefined, functionDeclaration: string, ...values: unknown[]) => {
    const request = { objectId, functionDeclaration, arguments: values.map((value) => ({ value })) };
    const { result, exceptionDetails } = await cdp.send(op, 'Runtime.callFunctionOn', request);
    if (exceptionDetails) throw new Refusal('unsupported', 'The page would not take the files.');
    return result.objectId;
  };
  const { nodeId, backendNodeId } = wish;
  const field = wish.objectId ?? (await cdp.send(op, 'DOM.resolveNode', { nodeId, backendNodeId })).object.objectId;
  const load = await call(field, BEGIN);
  try {
    for (const [index, file] of wish.files.entries()) {
      const bytes = await fs.readFile(file);
      for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
        await call(load, ADD, index, bytes.toString('base64', start, start + CHUNK_BYTES));
      }
    }
    await call(load, GIVE, facts);
  } finally {
    if (load) cdp.post('Runtime.releaseObject', { objectId: load });
  }
}

async function factsOf(file: string) {
  const found = await fs.stat(file);
  if (!found.isFile()) {
    const cause = `${file} is a folder, and this browser cannot read this machine’s files.`;
    throw new Refusal('unsupported', cause, 'upload the files in it');
  }
  const extension = path.extname(file).toLowerCase();
  const type = OFFICE_TYPES.get(extension) ?? lookup(extension) ?? '';
  return { name: path.basename(file), type, size: found.size, lastModified: Math.round(found.mtimeMs) };
}
