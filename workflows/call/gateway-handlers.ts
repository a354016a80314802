import { CancellationScope, condition, setHandler } from '@temporalio/workflow';
import type { Poll, PollReply } from '../../engine/protocol/messages.js';
import { claimUpdate, inputsSignal, pollUpdate } from '../messages.js';
import { isOwnBuild } from './build.js';
import type { Ledger } from './ledger.js';

/** The three messages of a gateway: its inputs, its long poll, and its claim on a call that another began. */
export function serveGateways(ledger: Ledger): void {
  const { startedAt } = ledger.args.start;
  let newest = { epoch: 0, ticket: 0 };

  /** Temporal allows ten open Updates, so each poll releases the one before. An older epoch is answered at once anyway. */
  async function longPoll(poll: Poll): Promise<PollReply> {
    const ticket = newest.ticket + 1;
    if (poll.epoch >= newest.epoch) newest = { epoch: poll.epoch, ticket };
    await condition(() => ledger.half.answer(poll) !== undefined || newest.ticket !== ticket || ledger.shouldContinue);
    return ledger.half.answer(poll) ?? { status: 'offers', offers: [] };
  }

  setHandler(inputsSignal, (batch) => {
    if (batch.startedAt !== startedAt) return;
    ledger.lineConnected(batch.connectedAt);
    ledger.change((half) => half.receive(batch, Date.now()));
  });

  setHandler(pollUpdate, (poll) =>
    poll.startedAt === startedAt
      ? CancellationScope.nonCancellable(() => longPoll(poll))
      : { status: 'fenced', connectedAt: ledger.connectedAt ?? null },
  );

  setHandler(claimUpdate, (claim) => {
    if (!isOwnBuild(claim)) return { granted: false };
    const reply = ledger.change((half) => half.claim(claim, Date.now()));
    if (reply.granted) ledger.lineConnected(claim.connectedAt);
    return reply;
  });
}
