export const MENU = `
start: menu
defaults: { no_input_after: 6s }
states:
  menu:
    choose: For billing, press two, and for technical support, press three, within 6 seconds.
    options:
      billing: { key: 2, to: billing }
      technical_support: { key: 3, to: support }
      notice: { key: 4, to: notice }
      goodbye: { key: 9, to: goodbye }
  billing: { say: Billing takes 3 seconds., next: menu }
  support: { say: Support takes 3 seconds., next: menu }
  notice: { say: A notice of 4 seconds., barge_in: false, next: menu }
  goodbye: { end: completed, say: A goodbye of 4 seconds. }
`;

/** A question of two seconds, then a goodbye. */
export const asking = (slot) => `
start: ask
states:
  ask:
    collect:
      answer: { ask: "What is it?", ${slot} }
    next: done
  done: { end: completed, say: Thank you. }
`;

export const saying = (text) => `
start: talk
states:
  talk: { say: "${text}", next: done }
  done: { end: completed, say: Goodbye. }
`;
