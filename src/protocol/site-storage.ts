// What one origin stores in a browser, in the form of Playwright's storage state.

interface KeyPaths {
  keyPath?: string;
  keyPathArray?: string[];
}

/** A key or a value that JSON cannot hold as it is stands in the field that ends in `Encoded`. */
export interface StoredRecord {
  key?: unknown;
  keyEncoded?: unknown;
  value?: unknown;
  valueEncoded?: unknown;
}

export interface StoredObjectStore extends KeyPaths {
  name: string;
  autoIncrement: boolean;
  indexes: (KeyPaths & { name: string; multiEntry: boolean; unique: boolean })[];
  records: StoredRecord[];
}

export interface StoredDatabase {
  name: string;
  version: number;
  stores: StoredObjectStore[];
}

export interface SiteStorage {
  localStorage: { name: string; value: string }[];
  indexedDB?: StoredDatabase[];
}

/** The global `siteStorage` of the script `tabyard:page-storage`. Each fault names a database, and why it was left out. */
export interface SiteStorageApi {
  read(): Promise<SiteStorage & { faults: string[] }>;
  write(storage: SiteStorage): Promise<string[]>;
}
