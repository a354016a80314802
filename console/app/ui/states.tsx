import { CircleAlert, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Resource } from '../api.js';

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon size={28} />
      <h3>{title}</h3>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Loading({ what }: { what: string }) {
  return (
    <div className="loading" role="status" aria-label={`Loading ${what}`}>
      <span />
      <span />
      <span />
    </div>
  );
}

const NOTICE_ICONS = { info: Info, warn: TriangleAlert, bad: CircleAlert };

export function Notice({ tone, children }: { tone: keyof typeof NOTICE_ICONS; children: ReactNode }) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon size={16} />
      <div>{children}</div>
    </div>
  );
}

interface LoadedProps<Reply> {
  from: Resource<Reply>;
  what: string;
  children: (data: Reply) => ReactNode;
}

/** The loading and error states of anything read from the API. Data already shown stays when a refresh fails. */
export function Loaded<Reply>({ from, what, children }: LoadedProps<Reply>) {
  if (from.data !== undefined) {
    return (
      <>
        {from.error && <Notice tone="warn">This may be out of date. {from.error.message}</Notice>}
        {children(from.data)}
      </>
    );
  }
  if (!from.error) return <Loading what={what} />;
  return (
    <div role="alert" className="failed">
      <Empty icon={CircleAlert} title={`Could not load ${what}`}>
        <p>{from.error.message}</p>
        <button type="button" onClick={() => from.mutate()}>
          Try again
        </button>
      </Empty>
    </div>
  );
}
