import { startGemini } from '../stand-ins/gemini.js';
import { startBackend } from '../support/backend.js';
import { BAKERY } from '../support/conversations.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';

const ORDERS = `
riff: 1
name: orders
start: menu
defaults: { no_input_after: 2m }
states:
  menu:
    choose: Say order status, or opening hours.
    options:
      status: { key: 1, aliases: [order status], to: number }
      hours: { key: 2, aliases: [opening hours], to: hours }
  hours: { say: Nine to five., next: menu }
  number:
    collect:
      order: { type: digits, length: 3, ask: Which order?, confirm: "Order {{ slots.order }}?" }
    next: bye
  bye: { end: completed, say: "Order {{ slots.order }} is on its way." }
`;

/** Calls by voice, heard by the offline recogniser. The Playbook's models are a stand-in, and its backend fails twice. */
export async function startSpokenCalls() {
  const gemini = await startGemini();
  gemini.onTalk = ({ system }) => (system.includes('Apologise') ? 'Sorry, again?' : 'What for?');
  gemini.onVerdict = () => ({ json: { slots: { name: 'Dana', loaf: 'rye' }, advance: 'order.place', interrupt: null } });
  const backend = await startBackend(() => (backend.requests.length <= 2 ? [500] : [200, { id: 1 }]));
  const stack = await startStack({
    files: { 'bakery.yaml': BAKERY, 'orders.yaml': ORDERS, 'riff.yaml': 'speech: { voice: offline, recogniser: offline }' },
    env: { ...gemini.env, SHOP_URL: backend.url },
  });

  async function say(flow: string, ...utterances: string[]) {
    const args = ['call', flow, ...utterances.map((text) => `say:${text}`), '--json', '--data', stack.dataDir];
    return JSON.parse((await riff(args, { cwd: stack.folder, env: stack.env })).stdout).id;
  }

  return {
    stack,
    calls: {
      'spoken-menu-and-digits': () =>
        say('orders', 'my dog is barking', 'opening hours', 'order status', 'four seven nine', 'yes'),
      'playbook-with-a-retry': () => say('bakery', 'a rye for Dana', 'try again'),
    },
    stop: () => stack.stop().then(() => Promise.all([gemini.close(), backend.stop()])),
  };
}
