import { CancellationScope, condition, setHandler, workflowInfo } from '@temporalio/workflow';
import type { Poll, PollReply } from '../../engine/protocol/messages.js';
import { claimUpdate, inputsSignal, pollUpdate } from '../messages.js';
import type { CallRun } from './call-run.js';
import type { Phone } from './phone.js';
import { indexState } from './visibility.js';

/** The three messages of a gateway: its inputs, its long poll, and its claim on a call that another began. */
export function serveGateways(callRun: CallRun): void {
  const { half } = callRun;
  const { startedAt } = callRun.args.start;
  let newest = { epoch: 0, ticket: 0 };

  /** Temporal allows ten open Updates, so each poll releases the one before. An older epoch is answered at once anyway. */
  async function longPoll(poll: Poll): Promise<PollReply> {
    const ticket = newest.ticket + 1;
    if (poll.epoch >= newest.epoch) newest = { epoch: poll.epoch, ticket };
    await condition(() => half.answer(poll) !== undefined || newest.ticket !== ticket || callRun.shouldContinue);
    return half.answer(poll) ?? { status: 'offers', offers: [] };
  }

  setHandler(inputsSignal, (batch) => {
    if (batch.startedAt !== startedAt) return;
    callRun.lineConnected(batch.connectedAt);
    callRun.change(() => half.receive(batch, Date.now()));
  });

  setHandler(pollUpdate, (poll) =>
    poll.startedAt === startedAt
      ? CancellationScope.nonCancellable(() => longPoll(poll))
      : { status: 'fenced', connectedAt: callRun.connectedAt ?? null },
  );

  setHandler(claimUpdate, (claim) => {
    // Only a gateway of the build that the call is pinned to may step it.
    if (claim.build !== workflowInfo().currentDeploymentVersion?.buildId) return { granted: false };
    const reply = callRun.change(() => half.claim(claim, Date.now()));
    if (reply.granted) callRun.lineConnected(claim.connectedAt);
    return reply;
  });
}

/**
 * Returns when the line is gone, and makes sure that it goes if its gateway has died and no other takes the call.
 * Temporal Cloud bills each timer, so a signal does not restart this one: it wakes, and sleeps for what is left.
 */
export async function watchUntilOver(callRun: CallRun, phone: Phone): Promise<void> {
  const { half } = callRun;
  while (!callRun.over) {
    if (await condition(() => callRun.over, Math.max(1, half.watchAt - Date.now()), { summary: 'Watchdog' })) return;
    if (callRun.change(() => half.watch(Date.now())) === 'restart_stream')
      await callRun.during(() => phone.restartStream());
    indexState(callRun.state);
  }
}
