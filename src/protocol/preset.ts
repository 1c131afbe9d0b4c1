/** How whoever set up a front end wants each of its sessions to begin. Paths are absolute. */
export interface Preset {
  device?: string;
  viewport?: { width: number; height: number };
  userAgent?: string;
  storageState?: string;
  initScripts?: string[];
  testIdAttribute?: string;
}
