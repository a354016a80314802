import { getExternalWorkflowHandle } from '@temporalio/workflow';
import type { AfterCall } from '../../engine/actions/afterwards.js';
import { problemEntry } from '../../engine/actions/entries.js';
import { ACTION_FORMAT } from '../../engine/actions/messages.js';
import { actionActivities } from '../activities.js';
import { actionWorkflowId } from '../names.js';
import { releaseSignal, startAction } from './children.js';
import { announce } from './webhook.js';

/** Runs once for each call, however it ended. */
export async function afterCall({ held, actions, origin, entries, doNotCall, left, ended }: AfterCall): Promise<void> {
  // First, so that it also stops the callbacks that this very call deferred.
  if (doNotCall) {
    const { id, number, opening } = doNotCall;
    const { joinDoNotCall } = actionActivities('Join the do-not-call list');
    const joined = number !== null && (await joinDoNotCall(number, opening.callId));
    const problem = 'The call has no phone number to put on the do-not-call list.';
    if (!joined) entries.push(problemEntry(id, opening, problem, Date.now()));
  }
  await Promise.all([
    ...held.map((id) =>
      getExternalWorkflowHandle(actionWorkflowId({ id, run: 1 }))
        .signal(releaseSignal)
        // Staff cancelled it during the call.
        .catch(() => {}),
    ),
    ...actions.map((action) => origin && startAction({ format: ACTION_FORMAT, run: 1, origin, ...action })),
    left && actionActivities('Note the numbers that the caller left').noteNumbers(left.callId, left.numbers),
    entries.length > 0 && actionActivities('Put results in front of staff').recordActions(entries),
  ]);
  if (ended) await announce(ended);
}
