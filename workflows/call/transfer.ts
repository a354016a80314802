import { condition } from '@temporalio/workflow';
import type { JobResult, ToolJob } from '../../engine/call/job.js';
import type { InputOf } from '../../engine/tools/built-ins.js';
import { transferFailed as failed, NO_TIME_TO_RING, TRANSFER_MARGIN_MS } from '../../engine/tools/effects.js';
import type { Leg } from '../messages.js';
import { carrier, carrierFailure } from '../telephony/carrier.js';
import type { CallRun } from './call-run.js';
import type { Phone } from './phone.js';

/** After each of the two readings of the announcement. */
const KEY_WAIT_MS = 6000;

type Transfer = InputOf<'transfer'>;

/** The `transfer` tool. It never throws, and after any failure the caller is still on the line. */
export async function runTransfer(
  transfer: Transfer,
  callRun: CallRun,
  phone: Phone,
  job: ToolJob,
): Promise<JobResult> {
  const callerLeg = phone.own.id;
  if (callerLeg === undefined) return failed('no_phone_line');
  const leftMs = () => job.deadlineAt - TRANSFER_MARGIN_MS - Date.now();
  if (leftMs() <= 0) return NO_TIME_TO_RING;

  const other = phone.secondLeg(job.id);
  const abandoned = () => callRun.over || callRun.state.visit.awaitedJob !== job.id;
  const wait = (summary: string, done: () => unknown) =>
    condition(() => Boolean(done() || other.ended || abandoned()), Math.max(1, leftMs()), { summary });

  async function connect({ to, ringForMs, announcement, acceptKey }: Transfer, leg: string): Promise<JobResult> {
    const warm = announcement !== undefined;
    const call = callRun.args.start.call.id;
    const ring = { call, job: job.id, warm, to, from: phone.number, ringForMs: Math.min(ringForMs, leftMs()) };
    // A caller who left one transfer for another is on one leg, so the first must be hung up before the next rings.
    if (before) await before;
    if (abandoned() || phone.checkpoint.bridged) return failed('abandoned');
    const summary = `${warm ? 'Warm' : 'Cold'} transfer, for ${job.visit}`;
    const dialled = await carrier(summary).ringSecondLeg({ ...phone.on(leg), ...ring });
    other.id ??= dialled;
    await wait('Ring the transfer', () => other.answered);
    if (!other.answered || other.id === undefined) return failed(abandoned() ? 'abandoned' : whyUnanswered(other));
    if (warm) {
      const waitForKeyMs = acceptKey ? KEY_WAIT_MS : undefined;
      await carrier('Announce the caller').announce({ ...phone.on(other.id), text: announcement, waitForKeyMs });
      await wait('Wait for the announcement', () => (acceptKey ? other.digits !== undefined : other.announced));
      if (abandoned()) return failed('abandoned');
      if (other.ended || (acceptKey ? other.digits !== acceptKey : !other.announced)) return failed('not_accepted');
      await carrier('Bridge the two calls').bridgeLegs({ ...phone.on(leg), other: other.id });
    }
    phone.checkpoint.bridged = true;
    return { status: 'ok', value: null };
  }

  async function attempt(transfer: Transfer, leg: string): Promise<JobResult> {
    const result = await connect(transfer, leg).catch((error: unknown): JobResult => {
      const failure = carrierFailure(error);
      // The second leg is hung up next, so whatever the carrier did, no transfer stands.
      return failure.code === 'ended' ? failed('not_accepted') : { ...failure, status: 'failed' };
    });
    if (result.status !== 'ok') await phone.hangUp(other, 'Hang up the transfer');
    return result;
  }

  const before = phone.lastTransfer;
  phone.lastTransfer = attempt(transfer, callerLeg);
  return phone.lastTransfer;
}

const whyUnanswered = ({ ended }: Leg) => (ended === 'busy' || ended === 'failed' ? ended : 'no_answer');
