// Reads and writes an origin's localStorage and IndexedDB. It runs in a stub page, which has no script of the site's.
import type { SiteStorageApi, StoredDatabase, StoredObjectStore, StoredRecord } from '../../protocol/site-storage.ts';
import { decode, encode, isPlain } from './values.ts';

/** An app may keep its whole data there, which is no login. */
const LARGEST_DATABASE = 8 * 2 ** 20;
const OPEN_LIMIT_MS = 3000;

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function open(name: string, version?: number, upgrade?: (database: IDBDatabase) => void): Promise<IDBDatabase> {
  const request = indexedDB.open(name, version);
  return new Promise((resolve, reject) => {
    let isLate = false;
    setTimeout(() => {
      isLate = true;
      reject(new Error('a page holds it open'));
    }, OPEN_LIMIT_MS);
    request.onupgradeneeded = () => (isLate ? request.transaction?.abort() : upgrade?.(request.result));
    resultOf(request).then(resolve, reject);
  });
}

const keyPathsOf = ({ keyPath }: IDBObjectStore | IDBIndex) =>
  Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };

async function readStore(store: IDBObjectStore, spend: (length: number) => void): Promise<StoredObjectStore> {
  const { name, autoIncrement, indexNames } = store;
  const indexes = [...indexNames].map((index) => store.index(index));
  const records: StoredRecord[] = [];
  const request = store.openCursor();
  for (let cursor = await resultOf(request); cursor; cursor = await resultOf(request)) {
    const { key, value } = cursor;
    const keyed = store.keyPath !== null ? {} : isPlain(key) ? { key } : { keyEncoded: encode(key) };
    const record = { ...keyed, ...(isPlain(value) ? { value } : { valueEncoded: encode(value) }) };
    spend(JSON.stringify(record).length);
    records.push(record);
    cursor.continue();
  }
  return {
    name,
    autoIncrement,
    ...keyPathsOf(store),
    indexes: indexes.map((index) => ({
      name: index.name,
      ...keyPathsOf(index),
      multiEntry: index.multiEntry,
      unique: index.unique,
    })),
    records,
  };
}

async function readDatabase(name: string): Promise<StoredDatabase> {
  const database = await open(name);
  let left = LARGEST_DATABASE;
  const spend = (length: number): void => {
    left -= length;
    if (left < 0) throw new Error(`it is over ${LARGEST_DATABASE / 2 ** 20} MB`);
  };
  try {
    const stores: StoredObjectStore[] = [];
    for (const store of database.objectStoreNames)
      stores.push(await readStore(database.transaction(store).objectStore(store), spend));
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

function createStores(database: IDBDatabase, stores: StoredObjectStore[]): void {
  for (const { name, autoIncrement, keyPath, keyPathArray, indexes } of stores) {
    const store = database.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
    for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
  }
}

/** One that exists keeps its version, since only its app knows how to upgrade it, and gains the records. */
async function writeDatabase({ name, version, stores }: StoredDatabase): Promise<void> {
  const known = (await indexedDB.databases()).find((other) => other.name === name);
  if (known && known.version !== version)
    throw new Error(`the browser has version ${known.version} of it, not ${version}`);
  const database = await open(name, version, (created) => createStores(created, stores));
  if (stores.length === 0) return database.close();
  const transaction = database.transaction(
    stores.map((store) => store.name),
    'readwrite',
  );
  try {
    for (const store of stores)
      for (const { key, keyEncoded, value, valueEncoded } of store.records)
        transaction
          .objectStore(store.name)
          .put(valueEncoded === undefined ? value : decode(valueEncoded), (key ?? decode(keyEncoded)) as IDBValidKey);
  } catch (error) {
    transaction.abort();
    throw error;
  } finally {
    database.close();
  }
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

const faultOf = (name: string, error: unknown): string =>
  `${JSON.stringify(name)}: ${(error as Error | null)?.message}`;

const siteStorage: SiteStorageApi = {
  async read() {
    const names = Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index) as string);
    const databases: StoredDatabase[] = [];
    const faults: string[] = [];
    for (const { name = '' } of await indexedDB.databases())
      await readDatabase(name).then(
        (database) => databases.push(database),
        (error) => faults.push(faultOf(name, error)),
      );
    return {
      localStorage: names.map((name) => ({ name, value: localStorage.getItem(name) as string })),
      indexedDB: databases.length > 0 ? databases : undefined,
      faults,
    };
  },

  async write(storage) {
    for (const { name, value } of storage.localStorage) localStorage.setItem(name, value);
    const faults: string[] = [];
    for (const database of storage.indexedDB ?? [])
      await writeDatabase(database).catch((error) => faults.push(faultOf(database.name, error)));
    return faults;
  },
};

Object.assign(globalThis, { siteStorage });
