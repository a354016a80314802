import { PhoneIncoming } from 'lucide-react';
import { useSWRConfig } from 'swr';
import { useLocation } from 'wouter';
import type { PhoneInbox } from '../../api/types.js';
import { post, route } from '../api.js';
import { Button } from '../ui/button.js';
import { useTask } from '../ui/forms.js';
import { inCall } from './phone.js';
import { phone, useInbox, usePhone } from './use-phone.js';

const MAX_SHOWN = 3;
const ANSWER = { icon: PhoneIncoming, iconSize: 16, label: 'Answer', className: 'good solid grow' };

function Ring({ call }: { call: PhoneInbox['ringing'][number] }) {
  const [, navigate] = useLocation();
  const { mutate } = useSWRConfig();
  const engaged = inCall(usePhone());
  const { busy, run, failure } = useTask();
  const settle = (work: Promise<unknown>) => run(() => work.then(() => mutate('/phone')));
  const decline = () => settle(post(route`/phone/ringing/${call.id}/decline`));
  const answer = () => {
    navigate('/');
    settle(phone.call(() => post(route`/phone/ringing/${call.id}/answer`)));
  };
  return (
    <div className="card padded stack" role="alert">
      <div>
        <span className="badge good live">Incoming call</span>
        <h2>For {call.to}</h2>
        <p className="muted">From {call.flow}. It rings here because no carrier is set up.</p>
      </div>
      {failure}
      <div className="row">
        <Button {...ANSWER} disabled={busy || engaged} onClick={answer} />
        <Button label="Decline" disabled={busy} onClick={decline} />
      </div>
    </div>
  );
}

export function Ringing() {
  const { ringing } = useInbox();
  return (
    <div className="ringing stack">
      {ringing.slice(0, MAX_SHOWN).map((call) => (
        <Ring key={call.id} call={call} />
      ))}
    </div>
  );
}
