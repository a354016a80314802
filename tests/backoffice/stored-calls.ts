import { callStore } from '../../adapters/database/calls.js';
import { openArchive } from '../../postflow/archive/archive.js';
import { flowOf, ScriptedCall, startOf } from '../support/scripted-call.js';

export const LEAVE = flowOf(`
start: number
states:
  number: { collect: { phone: { type: phone, ask: Number., confirm: false } }, next: menu }
  menu: { choose: Menu., options: { stop: { key: 1, to: stop }, bye: { key: 2, to: bye } } }
  stop: { end: do_not_call }
  bye: { end: completed }`);

const facts = (id, from = '+12025550142') => ({ ...startOf(LEAVE).call, id, from });

/** A call that leaves a number, and then presses 1 not to be called again or 2 to go. */
export async function archiveCall(stores, id, from, keys) {
  const call = new ScriptedCall(LEAVE, { call: facts(id, from) });
  for (const entry of keys) call.listen().press(entry);
  await openArchive(stores).write({ record: call.listen().hangUp().record, history: '{}' });
}

export const listedIn = async (database) => (await callStore(database).list()).calls;
