import { describe, expect, it } from 'vitest';
import { gist, hear, listenToSlots } from '../support/hearing.js';

const TOP = `interrupts:
  desk: { aliases: [operator, a person], to: done }
  menu: { aliases: [main menu], to: done }`;

function table(title, slots, rows, top = TOP) {
  const listen = listenToSlots(slots, top);
  describe(title, () => it.each(rows)('%s is %s', (words, meant) => expect(gist(hear(listen, words))).toBe(meant)));
}

const NO_ADDRESS = 'invalid: An email address has a name, an at sign, and a domain such as example dot com.';
table('an email address', { value: { type: 'email' } }, [
  ['I teach at example dot edu', NO_ADDRESS],
  ['we ordered it at example.com', NO_ADDRESS],
  ["that's at example dot com", NO_ADDRESS],
  ['my surname at example dot com', NO_ADDRESS],
  ['bought at example dot com', '?bought@example.com'],
  ['i marr at example dot com', '?imarr@example.com'],
  ["it's billing at example dot com", 'billing@example.com'],
  ["I'm dana at example dot com", 'dana@example.com'],
  ['i dot marr at example dot com', 'i.marr@example.com'],
  ['dana at example dot com, I mean sample dot net', '?dana@sample.net'],
  ['dana at example no sample dot net', '?dana@sample.net'],
  ['dana@example.com, sorry, dot org', '?dana@example.org'],
]);

const AGAIN = 'clarify: Let me ask again.';
const MESSAGES = [
  'a person from your office rang me',
  "I don't understand the letter you sent",
  'please have a person ring me back',
  'I need to talk to a person about my lease',
  'I need a repeat prescription',
  'the operator cut me off',
  "I don't want the main menu",
  "I can't hear",
];
table('a text', { value: { type: 'text' } }, [
  ['could you say that one more time', AGAIN],
  ["sorry, I didn't catch that, what did you say?", AGAIN],
  ["I don't follow", AGAIN],
  ["I'd like to speak with a person please", '!desk'],
  ['can you put me through to somebody', '!desk'],
  ['take me back to the main menu', '!menu'],
  ...MESSAGES.map((message) => [message, message]),
]);
table('a text with no interrupts', { value: { type: 'text' } }, [['I need an agent', 'I need an agent']], '');

table('a name', { value: { type: 'name' } }, [
  ['nevermind', 'no_match'],
  ['oops', 'no_match'],
  ['my mother is ill', 'no_match'],
  ['the guest is Dana Marr', 'Dana Marr'],
  ["it's me, Dana Marr", 'Dana Marr'],
  ["it's my father Omar Haddad", 'Omar Haddad'],
  ["my wife's name is Dana Marr", 'Dana Marr'],
  ['this is rosemary okafor', 'Rosemary Okafor'],
  ['Dana Marr, I mean Okafor', '?Dana Okafor'],
  ['Dana Marr, sorry, Dina', '?Dina Marr'],
]);

table('a name that was not asked for', { time: { type: 'time' }, name: { type: 'name' } }, [
  ['9 am for Dana Marr', '09:00|Dana Marr'],
  ['9 am for my son omar haddad', '09:00|Omar Haddad'],
  ['9 am for Doctor Haddad', '?09:00'],
  ['9 am for Botox', '?09:00'],
]);

it('does not look for an address in more words than one has', () => {
  const listen = listenToSlots({ value: { type: 'address' } });
  expect(gist(hear(listen, '12 Oak Lane '.repeat(30)))).toBe('no_match');
});
