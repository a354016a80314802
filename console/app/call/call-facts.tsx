import { isPhoneCall } from '../../../engine/call/input.js';
import type { CallDetail } from '../../api/types.js';
import { clock, dateTime, shortVersion } from '../ui/format.js';
import { Badge, Outcome } from '../ui/layout.js';

type Parties = Pick<CallDetail['call'], 'from' | 'to'> & { direction: string; transport: string };

export function otherParty({ direction, transport, from, to }: Parties): string {
  if (direction === 'outbound') return `to ${to}`;
  return from ?? (isPhoneCall(transport) ? 'withheld' : transport);
}

export function CallFacts({ call: { call, explanation, model_cost_usd } }: { call: CallDetail }) {
  return (
    <>
      <Outcome outcome={call.outcome} />
      {call.simulated && <Badge tone="accent">simulated</Badge>}
      <span>{otherParty(call)}</span>
      <span>{dateTime(Date.parse(call.started_at))}</span>
      <span>{clock(call.duration_sec * 1000)} long</span>
      {model_cost_usd > 0 && <span>${model_cost_usd.toFixed(4)} in models</span>}
      <span>version {shortVersion(call.version)}</span>
      <code>{call.call_id}</code>
      {explanation && <span>{explanation}</span>}
    </>
  );
}
