import type { Replies } from '../../accounting.js';

const NOUNS = new Map(Object.entries({ date: 'day', time: 'time', number: 'number', money: 'amount' }));

export const replies: Replies = {
  negation: ({ quoted }) => ({ reply: `Not ${quoted.join(' or ')}.` }),
  range: ({ type, quoted: [from, to] }) => ({
    reply: `What ${NOUNS.get(type) ?? 'exactly'} between ${from} and ${to}?`,
    asks: true,
  }),
  choice: ({ quoted }) => ({ reply: `Which one, ${quoted.join(' or ')}?`, asks: true }),
  bound: ({ type }) => ({ reply: NOUNS.has(type) ? `I need the exact ${NOUNS.get(type)}.` : 'I need all of it.' }),
  condition: () => ({ reply: "I can't check that from here, so I need a definite answer." }),
  question: () => ({ reply: "I can't answer that here." }),
};
