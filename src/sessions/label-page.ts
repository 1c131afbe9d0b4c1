// A driven browser ignores the flag that names a window. So each window begins with a page that names it.

const PREFIX = 'data:text/html;charset=utf-8;tabyard,';
/** The dashboard takes that page's place. Its address holds the person's token, wherever they have opened it. */
const DASHBOARD = /^http:\/\/(127\.0\.0\.1|localhost):\d+\/tabyard\/[^/]*\btoken=/;

const escaped = (text: string): string => text.replace(/[<&]/g, (letter) => `&#${letter.charCodeAt(0)};`);

export function labelPageUrl(label: string): string {
  const html = `<title>${escaped(label)} - tabyard</title>
    <body style="font: 16px system-ui; margin: 20vh auto; max-width: 32em; color-scheme: light dark">
    <h1>${escaped(label)}</h1>
    <p>Agents work in this window through tabyard, each in tabs of its own. You can watch them, or minimise it.`;
  return PREFIX + encodeURIComponent(html);
}

export function isLabelPage({ url }: { url: string }): boolean {
  return url.startsWith(PREFIX) || DASHBOARD.test(url);
}
