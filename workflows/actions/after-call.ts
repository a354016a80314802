import { getExternalWorkflowHandle } from '@temporalio/workflow';
import {
  ACTION_FORMAT,
  type ActionNews,
  type ActionOpening,
  type ActionRequest,
  actionWorkflowId,
  type WebhookEvent,
} from '../../engine/actions/messages.js';
import type { CallStart } from '../../engine/call-state.js';
import { releaseSignal, startAction } from './children.js';
import { problemEntry } from './entries.js';
import { office } from './office.js';
import { announce } from './webhook.js';

/** The one argument of an `afterCall` workflow. It is in histories, so fields may only be added, as optional. */
export interface AfterCall {
  /** Actions that were deferred during the call, and wait for its end. */
  held: string[];
  /** From `after_call`. They share `origin`, which holds the plan. */
  actions: Pick<ActionRequest, 'id' | 'action' | 'parentId'>[];
  origin?: CallStart | undefined;
  /** For staff. */
  entries: ActionNews[];
  doNotCall?: { id: string; number: string | null; opening: ActionOpening };
  /** Numbers that the caller gave, by which `riff erase` can find the call. */
  left?: { callId: string; numbers: string[] };
  ended?: WebhookEvent;
}

/** Runs once for each call, however it ended. */
export async function afterCall({ held, actions, origin, entries, doNotCall, left, ended }: AfterCall): Promise<void> {
  // First, so that it also stops the callbacks that this very call promised.
  if (doNotCall) {
    const { id, number, opening } = doNotCall;
    const joined = number !== null && (await office('Join the do-not-call list').joinDoNotCall(number, opening.callId));
    if (!joined)
      entries.push(problemEntry(id, opening, 'The call has no phone number to put on the do-not-call list.'));
  }
  await Promise.all([
    ...held.map((id) =>
      getExternalWorkflowHandle(actionWorkflowId({ id, run: 1 }))
        .signal(releaseSignal)
        // Staff cancelled it during the call.
        .catch(() => {}),
    ),
    ...actions.map((action) => origin && startAction({ format: ACTION_FORMAT, run: 1, origin, ...action })),
    left && office('Note the numbers that the caller left').noteNumbers(left.callId, left.numbers),
    entries.length > 0 && office('Put results in front of staff').recordActions(entries),
  ]);
  if (ended) await announce(ended);
}
