import { type ClipboardContent, isPicture } from '../../protocol/clipboard.ts';

export function blobOf(type: string, data: string): Blob {
  return new Blob([isPicture(type) ? Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0)) : data], { type });
}

export async function dataOf(type: string, blob: Blob): Promise<string> {
  if (!isPicture(type)) return blob.text();
  return btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''));
}

export function transferOf(content: ClipboardContent, transfer = new DataTransfer()): DataTransfer {
  for (const [type, data] of Object.entries(content)) {
    if (isPicture(type)) transfer.items.add(new File([blobOf(type, data)], type.replace('/', '.'), { type }));
    else transfer.setData(type, data);
  }
  return transfer;
}

export function contentOf(transfer: DataTransfer): ClipboardContent {
  const types = transfer.types.filter((type) => type !== 'Files' && !isPicture(type));
  return Object.fromEntries(types.map((type) => [type, transfer.getData(type)]));
}
