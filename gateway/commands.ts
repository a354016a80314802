import {
  ApplicationFailure,
  type Client,
  isGrpcServiceError,
  ServiceError,
  WorkflowUpdateFailedError,
  WorkflowUpdateRPCTimeoutOrCancelledError,
} from '@temporalio/client';
import type { Command } from '../engine/machine/commands.js';
import { type CommandReply, commandUpdate } from '../workflows/messages.js';
import { callWorkflowId } from '../workflows/names.js';
import { closedDuringUpdate, unlessGone } from './call-workflows.js';
import { Refusal } from './refusal.js';

/** Long enough for a second worker to take over from one that died, and for the workflow to give up on a dead gateway. */
const REQUEST_MS = 8000;
/** These would be refused at any moment of the call. */
const BAD_REQUESTS = ['bad_command', 'unknown_state', 'unknown_event'];

/** An operator's request. It is refused, and does not hang, if Temporal is away. */
export async function askTemporal<T>(client: Client, request: () => Promise<T>): Promise<T> {
  try {
    return await client.withDeadline(Date.now() + REQUEST_MS, request);
  } catch (error) {
    if (error instanceof WorkflowUpdateRPCTimeoutOrCancelledError)
      throw new Refusal(503, 'temporal_away', 'Temporal, or every worker, did not answer. It may still take effect.');
    if (!(error instanceof ServiceError || isGrpcServiceError(error))) throw error;
    throw new Refusal(503, 'temporal_away', 'Temporal, or every worker, is not answering.');
  }
}

function refuse(error: unknown): never {
  const cause = error instanceof WorkflowUpdateFailedError ? error.cause : undefined;
  if (!(cause instanceof ApplicationFailure)) throw error;
  if (closedDuringUpdate(error)) throw callOver();
  // The SDK's own, from a call that began on a release with no such Update.
  if (!cause.type)
    throw new Refusal(409, 'not_taken', `The call did not take it (${cause.message}). Send it the "command" signal.`);
  throw new Refusal(BAD_REQUESTS.includes(cause.type) ? 400 : 409, cause.type, cause.message);
}

const callOver = () => new Refusal(409, 'call_over', 'That call has ended.');

/** Resolves once the command has taken effect, and otherwise throws a `Refusal` with the reason. */
export function sendCommand(client: Client, callId: string, command: Command): Promise<CommandReply> {
  const handle = client.workflow.getHandle(callWorkflowId(callId));
  return askTemporal(client, async () => {
    const reply = await unlessGone(handle.executeUpdate(commandUpdate, { args: [command] }), undefined).catch(refuse);
    if (reply) return reply;
    const known = await unlessGone(handle.describe(), undefined);
    throw known ? callOver() : new Refusal(404, 'unknown_call', 'There is no such live call.');
  });
}
