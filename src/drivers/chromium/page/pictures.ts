// Screenshots, screencasts and PDFs of a page.
import type { Printer, Screencast } from '../../../driver/capabilities.ts';
import type { ScreenshotRequest } from '../../../driver/screen.ts';
import type { Operation } from '../../../protocol/operation.ts';
import type { CdpSession } from '../cdp/session.ts';
import { readStream } from '../cdp/stream.ts';

const QUALITY = 80;
/** Without `sendLastFrame`, a busy browser can drop the very frame on which the page comes to rest. */
const CAST = { format: 'jpeg', quality: QUALITY, maxWidth: 2560, maxHeight: 2560, sendLastFrame: true } as const;

export async function screenshot(op: Operation, cdp: CdpSession, { format, clip }: ScreenshotRequest): Promise<Buffer> {
  const { data } = await cdp.send(op, 'Page.captureScreenshot', {
    format,
    quality: format === 'png' ? undefined : QUALITY,
    // The browser takes the clip in pixels that its zoom has not touched.
    clip: clip && {
      x: clip.x * clip.zoom,
      y: clip.y * clip.zoom,
      width: clip.width * clip.zoom,
      height: clip.height * clip.zoom,
      scale: clip.scale,
    },
    captureBeyondViewport: clip?.beyondViewport,
  });
  return Buffer.from(data, 'base64');
}

export function screencastOf(cdp: CdpSession): Screencast {
  return {
    start(viewer) {
      const stopListening = cdp.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
        cdp.post('Page.screencastFrameAck', { sessionId });
        const scale = metadata.pageScaleFactor || 1;
        viewer({ jpeg: data, width: metadata.deviceWidth / scale, height: metadata.deviceHeight / scale });
      });
      cdp.post('Page.startScreencast', CAST);
      return () => {
        stopListening();
        cdp.post('Page.stopScreencast');
      };
    },
  };
}

export function printerOf(cdp: CdpSession): Printer {
  return {
    async print(op, { width, height, landscape }) {
      const { stream = '' } = await cdp.send(op, 'Page.printToPDF', {
        paperWidth: width,
        paperHeight: height,
        landscape,
        printBackground: true,
        preferCSSPageSize: true,
        transferMode: 'ReturnAsStream',
      });
      return (reading) => readStream(reading, cdp, stream);
    },
  };
}
