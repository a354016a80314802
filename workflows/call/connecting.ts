import { condition, setHandler } from '@temporalio/workflow';
import { planOf } from '../../engine/step.js';
import { declineSignal } from '../messages.js';
import { carrier, carrierFailure } from '../telephony/carrier.js';
import type { CallRun } from './call-run.js';
import type { Phone } from './phone.js';

const DEFAULT_RING_MS = 30_000;
/** Time for a webhook to arrive, or a stream to connect, after the carrier should have sent it. */
const CARRIER_LAG_MS = 10_000;

/** Rings the other end. It returns once a line has connected or the call is over. */
export async function placeCall(callRun: CallRun, phone: Phone): Promise<void> {
  const { start, ringForMs = DEFAULT_RING_MS } = callRun.args;
  const connected = () => callRun.connectedAt !== undefined;
  const settled = () => connected() || callRun.over;
  const giveUp = (outcome: string) => {
    if (!settled()) callRun.offer({ type: 'hangup', by: 'riff', outcome });
  };
  setHandler(declineSignal, () => giveUp('busy'));

  const { id, to, from } = start.call;
  const detectMachine = start.detectsMachine ?? false;
  const request = { call: id, to: to ?? '', from, ringForMs, flow: planOf(start).name, detectMachine };
  try {
    const ringing = await carrier('Dial').ringOut(request);
    if (ringing.via === 'browser') {
      await condition(settled, ringForMs, { summary: 'Ring in the browser phone' });
      giveUp('no_answer');
      if (connected() && detectMachine) callRun.offer({ type: 'answered_by', by: 'human' });
      if (!connected()) await carrier('Stop ringing').stopRinging(id).catch(carrierFailure);
      return;
    }
    phone.own.id ??= ringing.leg;
    phone.own.carrier = ringing.via;
  } catch (error) {
    const { status, message } = carrierFailure(error);
    // A request that got no answer may have placed the call all the same, and then a webhook names its leg.
    if (status === 'unknown') await condition(() => phone.own.id !== undefined || settled(), CARRIER_LAG_MS);
    if (phone.own.id === undefined && !settled()) {
      callRun.warn('not_dialled', message);
      return giveUp('failed');
    }
  }
  await condition(settled, ringForMs + CARRIER_LAG_MS, { summary: 'Ring' });
  giveUp(phone.own.answered ? 'failed' : 'no_answer');
}

/** For an inbound call that was answered, and whose stream the carrier could not open. `Phone` asks for another. */
export async function awaitFirstStream(callRun: CallRun): Promise<void> {
  const settled = () => callRun.connectedAt !== undefined || callRun.over;
  if (await condition(settled, CARRIER_LAG_MS, { summary: 'Wait for a stream' })) return;
  callRun.warn(
    'no_stream',
    'The carrier could not open a media stream to any gateway. RIFF_PUBLIC_URL must pass WebSockets.',
  );
  callRun.offer({ type: 'hangup', by: 'watchdog', outcome: 'failed' });
}
