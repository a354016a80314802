import { Mic, MicOff, Phone, PhoneOff } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'wouter';
import type { FlowSummary } from '../../api/types.js';
import { post } from '../api.js';
import { FlowNeeds } from '../flow/notices.js';
import { useIsOperator } from '../shell/session.js';
import { words } from '../ui/format.js';
import { Notice } from '../ui/states.js';
import { useKeys } from '../ui/use-keys.js';
import { describePhone, inCall, KEYS, type PhoneView } from './phone.js';
import { phone } from './use-phone.js';

function LineStatus({ view }: { view: PhoneView }) {
  const detail = view.microphone === 'asking' ? 'Asking for the microphone' : (view.status?.state ?? view.outcome);
  return (
    <div className="line-status">
      <div className={`voice ${view.phase === 'live' ? view.status?.line : ''}`} aria-hidden>
        {[...'1234567'].map((bar) => (
          <i key={bar} />
        ))}
      </div>
      <strong data-testid="line-status">{describePhone(view)}</strong>
      <span className="muted">{words(detail ?? '\u00a0')}</span>
    </div>
  );
}

function Keypad({ view }: { view: PhoneView }) {
  const open = view.phase === 'live' || view.phase === 'reconnecting';
  useKeys((key) => {
    if (!open || !KEYS.includes(key)) return false;
    phone.press(key);
    return true;
  });
  return (
    <fieldset className="keypad" aria-label="Keypad">
      {KEYS.map((key) => {
        const name = view.status?.keys.find((offered) => offered.key === key)?.name;
        return (
          <button
            key={key}
            type="button"
            className={name && 'offered'}
            disabled={!open}
            onClick={() => phone.press(key)}
          >
            <b>{key}</b> {name && <small>{words(name)}</small>}
          </button>
        );
      })}
    </fieldset>
  );
}

const FLOW_KEY = 'riff.flow';

export function Handset({ view, flows }: { view: PhoneView; flows: FlowSummary[] }) {
  const [params] = useSearchParams();
  const [picked, setPicked] = useState(params.get('flow') ?? localStorage.getItem(FLOW_KEY));
  const [from, setFrom] = useState('');
  const operator = useIsOperator();
  // Until someone picks, the simplest flow that can run is the best first call.
  const [simplest] = flows.toSorted((a, b) => a.needs.length - b.needs.length || a.states - b.states);
  const flow = flows.find(({ name }) => name === picked) ?? simplest;
  const calling = inCall(view);
  const hearing = view.microphone === 'on';
  const call = () => phone.call(() => post('/phone/calls', { flow: flow?.name, from: from.replace(/[\s().-]/g, '') }));
  const pick = (name: string) => {
    localStorage.setItem(FLOW_KEY, name);
    setPicked(name);
  };
  return (
    <section className="card handset" aria-label="Phone">
      <div className="pair">
        <label>
          Flow
          <select value={flow?.name} disabled={calling} onChange={(event) => pick(event.target.value)}>
            {flows.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <label>
          Call from
          <input
            type="tel"
            placeholder="Withheld"
            value={from}
            disabled={calling}
            onChange={(event) => setFrom(event.target.value)}
          />
        </label>
      </div>
      {flow && <FlowNeeds flow={flow} />}
      <LineStatus view={view} />
      <Keypad view={view} />
      <div className="row call-controls">
        <button
          type="button"
          className={`grow solid ${calling ? 'danger' : 'good'}`}
          disabled={!operator}
          onClick={calling ? () => phone.hangUp() : call}
        >
          {calling ? <PhoneOff size={18} /> : <Phone size={18} />} {calling ? 'Hang up' : 'Call'}
        </button>
        {calling && (
          <button type="button" onClick={() => phone.toggleMicrophone()}>
            {hearing ? <Mic size={18} /> : <MicOff size={18} />} {hearing ? 'Mute' : 'Unmute'}
          </button>
        )}
      </div>
      {!operator && <Notice tone="info">The read-only token cannot place calls.</Notice>}
      {view.microphone === 'refused' && (
        <Notice tone="warn">
          {isSecureContext ? 'No microphone is available.' : 'Browsers allow a microphone only over HTTPS.'} Use the
          keypad, or type what you would say.
        </Notice>
      )}
      {view.error && <Notice tone="bad">{view.error}</Notice>}
    </section>
  );
}
