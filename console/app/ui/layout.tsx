import { ExternalLink } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { meaningOf } from '../../../engine/call/outcomes.js';
import { dateTime, relative, showValue, words } from './format.js';

interface PageProps {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, lead, actions, children }: PageProps) {
  return (
    <div className="page">
      <title>{`${title} · Riff`}</title>
      <header className="page-header">
        <div>
          <h1>{title}</h1>
          {lead && <div className="lead">{lead}</div>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </div>
  );
}

interface CardProps {
  title: string;
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, aside, className = '', children }: CardProps) {
  const heading = useId();
  return (
    <section className={`card ${className}`} aria-labelledby={heading}>
      <header>
        <h2 id={heading}>{title}</h2>
        <div className="row">{aside}</div>
      </header>
      {children}
    </section>
  );
}

export type Tone = 'plain' | 'good' | 'warn' | 'bad' | 'accent';

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

const OUTCOME_TONES = new Map<string, Tone>([
  ['completed', 'good'],
  ['transferred', 'good'],
  ['caller_hung_up', 'plain'],
  ['gave_up', 'warn'],
  ['no_answer', 'warn'],
  ['busy', 'warn'],
  ['failed', 'bad'],
  ['error', 'bad'],
  ['lost', 'bad'],
  ['limit_reached', 'bad'],
]);

/** A call with no outcome yet is live. */
export function Outcome({ outcome }: { outcome: string | null }) {
  if (outcome === null) return <span className="badge good live">live</span>;
  return (
    <span className={`badge ${OUTCOME_TONES.get(outcome) ?? 'accent'}`} title={meaningOf(outcome)}>
      {words(outcome)}
    </span>
  );
}

export function When({ at }: { at: number }) {
  return (
    <time dateTime={new Date(at).toISOString()} title={dateTime(at)}>
      {relative(at)}
    </time>
  );
}

export function TemporalLink({ href, className }: { href: string | null; className?: string }) {
  if (!href) return null;
  return (
    <a className={className} href={href} target="_blank" rel="noreferrer">
      Temporal <ExternalLink size={13} />
    </a>
  );
}

/** Names and values, such as a call's slots. Empty ones are left out. */
export function Values({ of, none }: { of: object; none?: string }) {
  const filled = Object.entries(of).filter(([, value]) => value !== null && value !== undefined);
  if (filled.length === 0) return none ? <p className="muted">{none}</p> : null;
  return (
    <dl className="values">
      {filled.map(([name, value]) => (
        <div key={name}>
          <dt>{words(name)}</dt>
          <dd>{showValue(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
