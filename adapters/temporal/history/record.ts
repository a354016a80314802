import type { PayloadCodec } from '@temporalio/common';
import type { History } from '@temporalio/common/proto-utils';
import {
  type CallRecord,
  type ClaimReply,
  JOURNAL_FORMAT,
  type JournalEntry,
  type PollReply,
} from '../../../engine/protocol/messages.js';
import { UserError } from '../../user-error.js';
import { type HistoryEvent, readEvents } from './events.js';
import { inferJournal } from './format-1.js';
import { type Begun, Journal } from './journal.js';

function readJournal(begun: Begun, events: HistoryEvent[]): JournalEntry[] {
  const journal = new Journal(begun);
  for (const event of events) {
    if (event.kind === 'signal' && event.name === 'inputs')
      journal.receive(event.value as Parameters<Journal['receive']>[0]);
    else if (event.kind === 'memo' && event.fields.ordered) journal.order(event.fields.ordered as JournalEntry);
    else if (event.kind === 'update' && event.name === 'claim') {
      const reply = event.reply as ClaimReply;
      if (reply.granted) journal.grant(reply.epoch);
    } else if (event.kind === 'update' && event.name === 'poll') {
      const reply = event.reply as PollReply;
      if (reply.status === 'offers') journal.offers.push(...reply.offers);
    }
  }
  return journal.entries;
}

/**
 * A call's record, read from its history as data. No workflow code and no `step` is run, so any release reads any
 * call, however its run ended. Undefined for the history of another workflow.
 */
export async function recordInHistory(
  history: History,
  codecs: readonly PayloadCodec[] = [],
): Promise<CallRecord | undefined> {
  if (history.events?.[0]?.workflowExecutionStartedEventAttributes?.workflowType?.name !== 'call') return undefined;
  const [first, ...events] = await readEvents(history, codecs);
  if (first?.kind !== 'start') return undefined;
  const begun = first.argument as Begun;
  if (begun.continued) {
    const { id } = begun.start.call;
    throw new UserError(
      `This is only a later run of call ${id}. Replay the call by its id, or its archive's history.json.`,
    );
  }
  const format = Number(first.memo.journal_format ?? 1);
  if (format > JOURNAL_FORMAT)
    throw new UserError(`Call ${begun.start.call.id} has a journal in format ${format}, which needs a newer Riff.`);
  return { start: begun.start, journal: (format === 1 ? inferJournal : readJournal)(begun, events) };
}
