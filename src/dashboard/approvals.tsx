import type { Approval } from '../protocol/dashboard.ts';
import { powerOf } from '../protocol/safety.ts';
import { Icon } from './icon.tsx';
import type { Line } from './line.ts';

export function Approvals({ line, approvals }: { line: Line; approvals: Approval[] }) {
  if (approvals.length === 0) return null;
  return (
    <section class="approvals" aria-label="Approvals">
      {approvals.map(({ session, ...question }) => (
        <div class="callout" key={`${question.class} ${question.site}`}>
          <Icon name="shield" />
          <p>
            <small>{session} asks for approval</small>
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
