// The system's file pickers, which no automation protocol can fill. Opening becomes a file field's chooser, and saving
// becomes a download. So a page never holds a handle to a real file, and writing to an opened one gives a new download.
import { isDriven } from './daemon-line.ts';
import { wrap } from './wrap.ts';

interface PickerOptions {
  multiple?: boolean;
  suggestedName?: string;
  types?: { accept?: Record<string, string | string[]> }[];
}

type Pickers = Record<'showOpenFilePicker' | 'showSaveFilePicker', (options?: PickerOptions) => Promise<unknown>>;

/** How long a download's address stays good. The browser has begun to read it long before. */
const ADDRESS_LIFETIME_MS = 60_000;

/** The field of the picker that is open. A field that nothing refers to could be collected before it is answered. */
let openField: HTMLInputElement | undefined;

export function hookFilePickers(): void {
  // They are missing from a page that is not secure, and from most browsers.
  const pickers = window as unknown as Pickers;
  const isOurs = (): boolean => isDriven() && navigator.userActivation.isActive;
  wrap(pickers, 'showOpenFilePicker', (proceed, options) => (isOurs() ? chosenFiles(options) : proceed()));
  wrap(pickers, 'showSaveFilePicker', async (proceed, options) =>
    isOurs() ? handleOf(new File([], nameFor(options))) : proceed(),
  );
}

function chosenFiles(options: PickerOptions | undefined): Promise<FileSystemFileHandle[]> {
  openField?.dispatchEvent(new Event('cancel'));
  const field = Object.assign(document.createElement('input'), { type: 'file', multiple: Boolean(options?.multiple) });
  openField = field;
  return new Promise((resolve, reject) => {
    field.onchange = () => resolve([...(field.files ?? [])].map(handleOf));
    field.oncancel = () => reject(new DOMException('The user aborted a request.', 'AbortError'));
    field.click();
  });
}

function nameFor(options: PickerOptions | undefined): string {
  const [extension = ''] = Object.values(options?.types?.[0]?.accept ?? {}).flat();
  return options?.suggestedName || `download${extension}`;
}

/** Its methods lie on a prototype, so that an app can store it among its recent files without an error. */
function handleOf(first: File): FileSystemFileHandle {
  let file = first;
  const methods = {
    getFile: async () => file,
    queryPermission: async () => 'granted',
    requestPermission: async () => 'granted',
    isSameEntry: async (other: unknown) => other === handle,
    createWritable: async (options?: FileSystemCreateWritableOptions) =>
      writableOf(options?.keepExistingData ? file : new Blob(), (content) => {
        file = new File([content], file.name, { type: file.type });
        download(file);
      }),
  };
  const handle = Object.create(Object.setPrototypeOf(methods, FileSystemFileHandle.prototype), {
    kind: { value: 'file', enumerable: true },
    name: { value: file.name, enumerable: true },
  });
  return handle;
}

function writableOf(initial: Blob, onClose: (content: Blob) => void): FileSystemWritableFileStream {
  let content = initial;
  let cursor = 0;
  const sized = (size: number): Blob =>
    size <= content.size ? content.slice(0, size) : new Blob([content, new Uint8Array(size - content.size)]);
  const apply = (chunk: FileSystemWriteChunkType): void => {
    const isCommand = typeof chunk === 'object' && 'type' in chunk && !(chunk instanceof Blob);
    const { type, position, size, data }: WriteParams = isCommand ? chunk : { type: 'write', data: chunk };
    cursor = position ?? cursor;
    if (type === 'truncate') {
      content = sized(size ?? 0);
      cursor = Math.min(cursor, content.size);
    } else if (type === 'write') {
      const added = new Blob([data ?? '']);
      content = new Blob([sized(cursor), added, content.slice(cursor + added.size)]);
      cursor += added.size;
    }
  };
  const stream = new WritableStream({ write: apply, close: () => onClose(content) });
  const write = (chunk: FileSystemWriteChunkType): Promise<void> => {
    const writer = stream.getWriter();
    const written = writer.write(chunk);
    writer.releaseLock();
    return written;
  };
  return Object.assign(stream, {
    write,
    seek: (position: number) => write({ type: 'seek', position }),
    truncate: (size: number) => write({ type: 'truncate', size }),
  });
}

function download(file: File): void {
  const href = URL.createObjectURL(new Blob([file], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), ADDRESS_LIFETIME_MS);
}
