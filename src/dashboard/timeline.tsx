import { useState } from 'preact/hooks';
import { type Moment, TIMELINE_LENGTH } from '../protocol/dashboard.ts';
import { Icon } from './icon.tsx';
import { type Line, useNews } from './line.ts';
import { counted, durationText } from './wording.ts';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const TONES: Record<string, string> = { '+': 'added', '!': 'noted' };

const nameOf = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

function gistOf(text: string, files: string[]): string {
  const [first = ''] = text.split('\n', 1);
  return files.reduce((line, path) => line.replace(path, () => nameOf(path)), first);
}

interface Props {
  line: Line;
  session: string;
  running: string | undefined;
}

/** A session's commands and receipts, the latest first. */
export function Timeline({ line, session, running }: Props) {
  const [moments, setMoments] = useState<Moment[]>([]);
  useNews(line, (news) => {
    // A new line is sent all that there is.
    if (news.type === 'state' && news.state === 'open') setMoments([]);
    if (news.type !== 'timeline' || news.session !== session) return;
    setMoments((known) => [...news.moments.toReversed(), ...known].slice(0, TIMELINE_LENGTH));
  });
  return (
    <aside class="timeline" aria-label="Timeline">
      <h2 class="caption">Timeline</h2>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and need hold nothing that takes the focus */}
      <ol tabIndex={0} aria-label="Commands, the latest first">
        {running && (
          <li class="running">
            <code>{running}</code> <small>running</small>
          </li>
        )}
        {moments.map((moment) => (
          <Entry key={moment.id} {...{ moment, session }} />
        ))}
      </ol>
      {!running && moments.length === 0 && <p class="nothing">Commands show up here as they run.</p>}
    </aside>
  );
}

function Entry({ moment: { at, text, call }, session }: { moment: Moment; session: string }) {
  const [isOpen, setOpen] = useState(false);
  const time = <time>{CLOCK.format(at)}</time>;
  if (!call) {
    return (
      <li class="deed">
        <span>{text}</span>
        {time}
      </li>
    );
  }
  const { command, ms, tokens, refusal, files } = call;
  return (
    <li class={refusal ? 'refused' : ''}>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <code class="clipped">{command.replace(/^browser_/, '')}</code>
          <small>
            {durationText(ms)} · {counted(tokens, 'token')}
          </small>
          {time}
          <span class="gist">{gistOf(text, files)}</span>
        </summary>
        {isOpen && (
          <pre>
            {text.split('\n').map((row) => (
              <span class={TONES[row.charAt(0)]}>{row}</span>
            ))}
          </pre>
        )}
      </details>
      {files.map((path) => (
        <a
          key={path}
          class="file"
          href={`file${location.search}&${new URLSearchParams({ session, path })}`}
          title={path}
          download
        >
          <Icon name="file" />
          <span class="clipped">{nameOf(path)}</span>
        </a>
      ))}
    </li>
  );
}
