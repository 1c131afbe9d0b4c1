import type { ComponentChildren } from 'preact';
import { Icon, type IconName } from './icon.tsx';

export function Notice({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="notice">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Callout({ icon, title, children }: { icon: IconName; title: string; children: ComponentChildren }) {
  return (
    <div class={icon === 'check' ? 'callout yours' : 'callout'} role="status">
      <Icon name={icon} />
      <p>
        <small>{title}</small>
        {children}
      </p>
    </div>
  );
}

const STARTS = [
  ['Connect your coding agents', 'tabyard setup'],
  ['Give the built-in agent a task', 'tabyard agent "Find my latest invoice"'],
  ['Or try it by hand', 'tabyard open example.com'],
];

export function Welcome() {
  return (
    <div class="notice">
      <div class="sketch" aria-hidden="true">
        <i />
        <i />
        <i />
      </div>
      <h2>No agent is at work</h2>
      <p>Each session shows up here as it starts. You can watch it, pause it, and take over when it needs you.</p>
      <dl class="starts">
        {STARTS.map(([purpose, command]) => (
          <div key={command}>
            <dt>{purpose}</dt>
            <dd>
              <code>{command}</code>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
