import { X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { isJsonObject, type Json } from '../../../engine/json.js';
import type { ActionReply } from '../../api/types.js';
import { post, route, useApi } from '../api.js';
import { useIsOperator } from '../shell/session.js';
import { dateTime, showValue } from '../ui/format.js';
import { DialogButton, type Fields, Input, SignedNote } from '../ui/forms.js';
import { TemporalLink, Values } from '../ui/layout.js';
import { Loaded, Notice } from '../ui/states.js';
import { ActionLinks, ActionStatus } from './action-parts.js';

const VERBS = {
  answer: { label: 'Answer', effect: 'The work that asked goes on with your answer.' },
  retry: {
    label: 'Retry',
    effect: 'It runs again. If its effect is unknown, check first that it did not already happen.',
  },
  resolve: { label: 'Resolve', effect: 'Say what you did. It leaves the queue, and Riff does no more with it.' },
  cancel: { label: 'Cancel', effect: 'Riff stops this work. The caller is not told.' },
};

function Commands({ action, onDone }: { action: ActionReply; onDone(): Promise<unknown> }) {
  const send = (verb: keyof typeof VERBS) => async (field: Fields) => {
    const fields = { by: field('by'), note: field('note') || undefined, choice: field('choice') || undefined };
    await post(route`/actions/${action.id}/${verb}`, fields);
    await onDone();
  };
  return action.can.map((verb) => (
    <DialogButton
      key={verb}
      label={VERBS[verb].label}
      className={verb === 'answer' ? 'primary' : undefined}
      title={`${VERBS[verb].label}: ${action.title}`}
      about={VERBS[verb].effect}
      confirm={`${VERBS[verb].label} it`}
      dangerous={verb === 'cancel'}
      onConfirm={send(verb)}
    >
      {verb === 'answer' && action.choices.length === 0 && <Input label="Answer" name="choice" required />}
      {verb === 'answer' &&
        action.choices.map((choice) => (
          <label key={choice} className="choice">
            <input type="radio" name="choice" value={choice} required /> {choice}
          </label>
        ))}
      <SignedNote required={verb === 'resolve'} />
    </DialogButton>
  ));
}

function Section({ title, value }: { title: string; value: Json }) {
  const isEmpty = isJsonObject(value)
    ? Object.values(value).every((item) => item === null)
    : value === null || value === '';
  if (isEmpty) return null;
  return (
    <section>
      <h3>{title}</h3>
      {isJsonObject(value) ? <Values of={value} /> : <p className="prose">{showValue(value)}</p>}
    </section>
  );
}

function History({ events }: Pick<ActionReply, 'events'>) {
  return (
    <section>
      <h3>History</h3>
      <ol className="history">
        {events.map(({ at, type, message, by, note, callId, value }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: events have no id, and are only ever added.
          <li key={index} className={type.endsWith('failed') ? 'bad' : type === 'done' ? 'good' : 'plain'}>
            <p>
              {message} {callId && <Link href={route`/calls/${callId}`}>Open the call</Link>}
            </p>
            {note && <q className="prose">{note}</q>}
            <span className="muted small">{[dateTime(at), by].filter(Boolean).join(' · ')}</span>
            {isJsonObject(value) && Object.keys(value).length > 0 && (
              <details className="small">
                <summary>What it gave</summary>
                <pre className="prose">{JSON.stringify(value, null, 2)}</pre>
              </details>
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}

interface PanelProps {
  id: string;
  closeHref: string;
  onChange(): Promise<unknown>;
}

export function ActionPanel({ id, closeHref, onChange }: PanelProps) {
  const detail = useApi<ActionReply>(route`/actions/${id}`, { refreshInterval: 3000 });
  const operator = useIsOperator();
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus(), []);
  return (
    <aside className="card action-panel" aria-label="The chosen entry" tabIndex={-1} ref={panel}>
      <header>
        <h2>{detail.data?.title}</h2>
        <Link className="button quiet" href={closeHref} aria-label="Close">
          <X size={16} />
        </Link>
      </header>
      <Loaded from={detail} what="the entry">
        {(action) => (
          <div className="stack padded">
            <div className="row">
              <ActionStatus action={action} />
              <span className="grow" />
              {operator && <Commands action={action} onDone={() => Promise.all([detail.mutate(), onChange()])} />}
            </div>
            {action.error && <Notice tone="bad">{action.error.message}</Notice>}
            <Values
              of={{
                Caller: action.caller ?? 'No number',
                Promised: `${dateTime(action.createdAt)}, by ${action.flow} at ${action.promisedBy}`,
                Deadline: action.deadlineAt && dateTime(action.deadlineAt),
                'Goes on': action.nextAt && dateTime(action.nextAt),
                Attempts: action.attempts || null,
              }}
            />
            <p className="links">
              <Link href={route`/calls/${action.callId}`}>The call</Link> <TemporalLink href={action.temporal_url} />
            </p>
            <Section title="Details" value={action.details} />
            <Section title="From the call" value={action.slots} />
            {action.kind !== 'question' && <Section title="Request" value={action.args} />}
            <Section title="Result" value={action.result} />
            {action.children.length > 0 && <ActionLinks actions={action.children} />}
            <History events={action.events} />
          </div>
        )}
      </Loaded>
    </aside>
  );
}
