import { CircleAlert, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import type { Resource } from '../api.js';
import { Button } from './button.js';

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
  children?: (data: Reply) => ReactNode;
}

/** The loading and error states of anything read from the API. Data already shown stays when a refresh fails. */
export function Loaded<Reply>({ from, what, children }: LoadedProps<Reply>) {
  if (from.data !== undefined) {
    return (
      <>
        {from.error && <Notice tone="warn">This may be out of date. {from.error.message}</Notice>}
        {children?.(from.data)}
      </>
    );
  }
  if (!from.error) return <Loading what={what} />;
  return (
    <Failed title={`Could not load ${what}`}>
      <p>{from.error.message}</p>
      <Button label="Try again" onClick={() => from.mutate()} />
    </Failed>
  );
}

function Failed({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div role="alert" className="failed">
      <Empty icon={CircleAlert} title={title}>
        {children}
      </Empty>
    </div>
  );
}

/** Keeps a fault in one page from blanking the console, and from dropping a call in progress. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <Failed title="This page could not be shown">{error.message}</Failed> : this.props.children;
  }
}
