import { Mic, MicOff, Phone, PhoneOff } from 'lucide-react';
import { type ChangeEvent, useState } from 'react';
import { useSearchParams } from 'wouter';
import type { FlowSummary } from '../../api/types.js';
import { post } from '../api.js';
import { FlowNeeds } from '../flow/notices.js';
import { useIsOperator } from '../shell/session.js';
import { Button } from '../ui/button.js';
import { words } from '../ui/format.js';
import { Input, SelectField } from '../ui/forms.js';
import { Notice } from '../ui/states.js';
import { useKeypad } from './composer.js';
import { describePhone, inCall, KEYS, type PhoneView, takesInput } from './phone.js';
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
  const open = takesInput(view);
  useKeypad(open, (key) => phone.press(key));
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
  const call = () => phone.call(() => post('/phone/calls', { flow: flow?.name, from: from.replace(/[\s().-]/g, '') }));
  const names = flows.map(({ name }) => name);
  function pick({ target }: ChangeEvent<HTMLSelectElement>): void {
    localStorage.setItem(FLOW_KEY, target.value);
    setPicked(target.value);
  }
  const main = calling
    ? { icon: PhoneOff, label: 'Hang up', className: 'grow solid danger', onClick: () => phone.hangUp() }
    : { icon: Phone, label: 'Call', className: 'grow solid good', onClick: call };
  const mute = view.microphone === 'on' ? { icon: Mic, label: 'Mute' } : { icon: MicOff, label: 'Unmute' };
  return (
    <section className="card handset" aria-label="Phone">
      <div className="pair">
        <SelectField label="Flow" options={names} value={flow?.name} disabled={calling} onChange={pick} />
        <Input
          label="Call from"
          type="tel"
          placeholder="Withheld"
          value={from}
          disabled={calling}
          onChange={(event) => setFrom(event.target.value)}
        />
      </div>
      {flow && <FlowNeeds flow={flow} />}
      <LineStatus view={view} />
      <Keypad view={view} />
      <div className="row call-controls">
        <Button {...main} iconSize={18} disabled={!operator} />
        {calling && <Button {...mute} iconSize={18} onClick={() => phone.toggleMicrophone()} />}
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
