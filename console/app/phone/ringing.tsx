import { PhoneIncoming } from 'lucide-react';
import { useSWRConfig } from 'swr';
import { useLocation } from 'wouter';
import type { PhoneInbox } from '../../api/types.js';
import { post, route } from '../api.js';
import { useTask } from '../ui/task.js';
import { inCall } from './phone.js';
import { phone, useInbox, usePhone } from './use-phone.js';

const MAX_SHOWN = 3;

function Ring({ call }: { call: PhoneInbox['ringing'][number] }) {
  const [, navigate] = useLocation();
  const { mutate } = useSWRConfig();
  const engaged = inCall(usePhone());
  const { busy, run, failure } = useTask();
  const settle = (work: Promise<unknown>) => run(() => work.then(() => mutate('/phone')));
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
        <button type="button" className="good solid grow" disabled={busy || engaged} onClick={answer}>
          <PhoneIncoming size={16} /> Answer
        </button>
        <button type="button" disabled={busy} onClick={() => settle(post(route`/phone/ringing/${call.id}/decline`))}>
          Decline
        </button>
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
