import { Link } from 'wouter';
import type { Action } from '../../api/types.js';
import { query } from '../api.js';
import { words } from '../ui/format.js';
import { Badge, type Tone } from '../ui/layout.js';

const TONES: Record<Action['status'], Tone> = {
  waiting: 'plain',
  running: 'accent',
  needs_staff: 'warn',
  failed: 'bad',
  done: 'good',
  cancelled: 'plain',
  resolved: 'good',
};

export function ActionStatus({ action }: { action: Action }) {
  return (
    <>
      <Badge tone={TONES[action.status]}>{words(action.status)}</Badge>{' '}
      {action.overdue && <Badge tone="bad">overdue</Badge>}
    </>
  );
}

export function ActionLinks({ actions }: { actions: Action[] }) {
  return (
    <ul className="stack">
      {actions.map((action) => (
        <li key={action.id}>
          <ActionStatus action={action} />{' '}
          <Link href={`/queue${query({ view: 'all', open: action.id })}`}>{action.title}</Link>
        </li>
      ))}
    </ul>
  );
}
