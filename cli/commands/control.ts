import { UsageError } from '../../adapters/user-error.js';
import type { Command as Order } from '../../engine/machine/commands.js';
import { sendCommand } from '../../gateway/control.js';
import type { Context } from '../context.js';
import type { Report } from '../output.js';

function orderOf(action: Order['action'], name: string | undefined): Order {
  if (action === 'end' && name === undefined) return { action };
  if (action === 'end' || name === undefined)
    throw new UsageError('Write one of: riff control CALL end, CALL redirect STATE, or CALL event NAME.');
  return action === 'redirect' ? { action, to: name } : { action, name };
}

export async function run(context: Context, call: string, action: Order['action'], name?: string): Promise<Report> {
  const order = orderOf(action, name);
  const id = call.replace(/^call-/, '');
  const reply = await sendCommand((await context.temporal()).client, id, order);
  const text = reply.outcome ? `The call is ending as ${reply.outcome}.` : `The call is in ${reply.state}.`;
  return { json: { id, ...reply }, text };
}
