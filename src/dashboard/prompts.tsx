// What a browser draws outside the page, and so outside the picture: dialogs, a select's list, a file chooser, a login.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Gesture, TabView } from '../protocol/dashboard.ts';
import type { Line } from './line.ts';

interface Props {
  line: Line;
  tab: TabView;
  isInHand: boolean;
  send(gesture: Gesture): void;
}

export function hasPrompt({ dialog, list, chooser, loginAsker, takenOver, request }: TabView): boolean {
  return Boolean(dialog || list || (chooser && takenOver) || (loginAsker && (takenOver || request)));
}

export function Prompt(props: Props) {
  const { dialog, list, loginAsker } = props.tab;
  if (!hasPrompt(props.tab)) return null;
  if (dialog) return <PageDialog key={dialog.serial} {...props} dialog={dialog} />;
  if (list) return <OpenList {...props} />;
  return loginAsker ? <HttpLogin {...props} origin={loginAsker} /> : <FileChooser {...props} />;
}

interface PanelProps {
  title: string;
  /** Only where the person works in the tab, so that a page cannot catch keys that were meant for something else. */
  takesFocus: boolean;
  accept?(answers: FormData): void;
  cancel?(): void;
  children: ComponentChildren;
}

function Panel({ title, takesFocus, accept, cancel, children }: PanelProps) {
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    const first = form.current?.querySelector<HTMLElement>('input, [aria-current=true], [type=submit]');
    if (takesFocus && !(document.activeElement instanceof HTMLInputElement)) first?.focus();
  }, []);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    accept?.(new FormData(event.currentTarget as HTMLFormElement));
  };
  return (
    <form
      ref={form}
      class="page-dialog"
      aria-label={title}
      onSubmit={onSubmit}
      onKeyDown={({ key }) => key === 'Escape' && cancel?.()}
    >
      <small>{title}</small>
      {children}
      <div>
        {cancel && (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        )}
        {accept && (
          <button type="submit" class="primary">
            OK
          </button>
        )}
      </div>
    </form>
  );
}

function PageDialog({ line, tab, isInHand, dialog }: Props & { dialog: NonNullable<TabView['dialog']> }) {
  const { kind, message, defaultText = '', serial } = dialog;
  const answer = (accept: boolean, text?: string): void =>
    line.send({ type: 'dialog', tab: tab.key, serial, accept, text });
  return (
    <Panel
      title="The page says"
      takesFocus={isInHand}
      accept={(answers) => answer(true, answers.get('answer')?.toString())}
      cancel={kind === 'alert' ? undefined : () => answer(false)}
    >
      <p>{kind === 'beforeunload' ? 'Leave this page? Changes may be lost.' : message}</p>
      {kind === 'prompt' && <input name="answer" aria-label="Answer" autocomplete="off" defaultValue={defaultText} />}
    </Panel>
  );
}

function OpenList({ tab, isInHand, send }: Props) {
  return (
    <Panel title="Choose one" takesFocus={isInHand} cancel={() => send({ kind: 'pick' })}>
      <ul class="options">
        {tab.list?.map(({ index, label, isChosen, isDisabled }) => (
          <li key={index}>
            <button
              type="button"
              aria-current={isChosen}
              disabled={isDisabled}
              onClick={() => send({ kind: 'pick', index })}
            >
              {label || '(none)'}
            </button>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function FileChooser({ tab, isInHand, send }: Props) {
  const [progress, setProgress] = useState('');
  const upload = async (files: File[]): Promise<void> => {
    for (const file of files) {
      setProgress(`Sending ${file.name}`);
      const address = `file${location.search}&${new URLSearchParams({ tab: tab.key, name: file.name })}`;
      const reply = await fetch(address, { method: 'POST', body: file }).catch(() => undefined);
      if (!reply?.ok) return setProgress(`${file.name} could not be sent.`);
    }
    send({ kind: 'files', count: files.length });
  };
  return (
    <Panel title="The page asks for a file" takesFocus={isInHand} cancel={() => send({ kind: 'files', count: 0 })}>
      <input
        type="file"
        aria-label="File"
        multiple={tab.chooser?.multiple}
        onChange={(event) => upload([...(event.currentTarget.files ?? [])])}
      />
      <p role="status">{progress}</p>
    </Panel>
  );
}

function HttpLogin({ origin, isInHand, send }: Props & { origin: string }) {
  const accept = (answers: FormData): void =>
    send({ kind: 'login', origin, username: `${answers.get('username')}`, password: `${answers.get('password')}` });
  return (
    <Panel title={`Sign in to ${origin}`} takesFocus={isInHand} accept={accept}>
      <input name="username" aria-label="User name" placeholder="User name" autocomplete="off" autocapitalize="off" />
      <input name="password" aria-label="Password" placeholder="Password" autocomplete="off" type="password" />
    </Panel>
  );
}
