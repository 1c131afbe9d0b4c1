// Sizes and pictures of a page. Lengths are in CSS pixels, whatever the browser's zoom.

export interface Size {
  width: number;
  height: number;
}

/** The size of a session's pages, unless it asks for another. */
export const VIEWPORT: Size = { width: 1280, height: 800 };

export interface Screen extends Size {
  /** Device pixels for each CSS pixel. */
  scale?: number;
  mobile?: boolean;
}

export interface Layout {
  scrollX: number;
  scrollY: number;
  content: Size;
  /** The browser's zoom, which is 1 for none. */
  zoom: number;
}

export interface ScreenshotRequest {
  format: 'png' | 'jpeg' | 'webp';
  /** Without it, the picture is of the viewport, at the screen's density. */
  clip?: Clip;
}

/** A part of the page, measured from the page's top left corner. */
export interface Clip extends Size {
  x: number;
  y: number;
  /** Pixels of the picture for each of the screen's. */
  scale: number;
  zoom: Layout['zoom'];
  beyondViewport: boolean;
}
