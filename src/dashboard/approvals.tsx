import type { Approval, Overview } from '../protocol/dashboard.ts';
import { powerOf } from '../protocol/safety.ts';
import { Icon } from './icon.tsx';
import type { Line } from './line.ts';

export function Approvals({ line, approvals }: { line: Line; approvals: Approval[] }) {
  if (approvals.length === 0) return null;
  return (
    <section class="approvals" aria-label="Approvals">
      {approvals.map(({ sessions, ...question }) => (
        <div class="callout" key={`${question.class} ${question.site}`}>
          <Icon name="shield" />
          <p>
            <small>
              {sessions.join(', ')} {sessions.length > 1 ? 'ask' : 'asks'} for approval
            </small>
            May agents {powerOf(question.class)} <b>{question.site}</b> from now on?
          </p>
          <button type="button" onClick={() => line.send({ type: 'answer', ...question, allow: false })}>
            Decline
          </button>
          <button type="button" class="primary" onClick={() => line.send({ type: 'answer', ...question, allow: true })}>
            Allow
          </button>
        </div>
      ))}
    </section>
  );
}

/** The answers that hold, each with the way to take it back. */
export function Answers({ line, overview: { granted, declined } }: { line: Line; overview: Overview }) {
  const answers = [
    ...granted.map((each) => ({ each, may: 'may' })),
    ...declined.map((each) => ({ each, may: 'may not' })),
  ];
  if (answers.length === 0) return null;
  return (
    <details class="answers">
      <summary>Your answers ({answers.length})</summary>
      <ul>
        {answers.map(({ each: { class: safety, site }, may }) => (
          <li key={`${may} ${safety} ${site}`}>
            <p>
              Agents {may} {powerOf(safety)} <b>{site}</b>
            </p>
            <button type="button" onClick={() => line.send({ type: 'withdraw', class: safety, site })}>
              Withdraw
            </button>
          </li>
        ))}
      </ul>
    </details>
  );
}
