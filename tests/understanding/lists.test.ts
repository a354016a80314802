import { describe, expect, it } from 'vitest';
import { flowOf, ScriptedCall } from '../support/scripted-call.js';

/** The calls are made on Tuesday, March 2nd, 2027. */
const listOf = (items, label, pageSize = 9) =>
  flowOf(`start: times
timezone: America/Chicago
slots: { free: { initial: ${JSON.stringify(items)} } }
states:
  times:
    choose: Which one?
    from: slots.free
    page_size: ${pageSize}
    label: "${label}"
    item_prompt: "{{ key }}: ${label}."
    into: visit
    next: done
  done: { end: completed }`);

const visits = (...rows) => rows.map((row) => ({ day: row.split(' ')[0], start: `2027-03-${row.split(' ')[1]}` }));
const LABEL = '{{ item.day }} at {{ item.start | as_time }}';
const THREE = listOf(visits('Wednesday 03T09:00', 'Thursday 04T15:00', 'Friday 05T14:00'), LABEL);
const PAGED = listOf(
  visits(
    'Monday 08T09:00',
    'Monday 08T13:30',
    'Tuesday 09T10:00',
    'Wednesday 10T09:30',
    'Wednesday 10T13:00',
    'Wednesday 10T16:00',
    'Friday 12T11:00',
  ),
  LABEL,
  3,
);

/** The item that the steps book, or else what Riff says after them. */
function outcome(plan, steps: string) {
  const call = new ScriptedCall(plan);
  for (const step of steps.split(' / ')) {
    if (step.startsWith('press:')) call.listen().press(step.slice(6));
    else call.listen().say(step);
  }
  const { visit } = call.state.slots;
  return visit ? (visit.start?.slice(8) ?? visit) : call.saying;
}

describe('a list of times', () => {
  const AGAIN = 'Which one? 1: Wednesday at 9 AM. 2: Thursday at 3 PM. 3: Friday at 2 PM.';
  it.each([
    ['at two', '05T14:00'],
    ["the two o'clock please", '05T14:00'],
    ['number two', '04T15:00'],
    ['the second one', '04T15:00'],
    ['nine', '03T09:00'],
    ['the morning one', '03T09:00'],
    ['tomorrow', '03T09:00'],
    ['the earliest', '03T09:00'],
    ['Thursday afternoon', '04T15:00'],
    ['March 5th', '05T14:00'],
    ['Thursday, no, Friday', '05T14:00'],
    ["I can't do Thursday but Friday is fine", '05T14:00'],
    ['two', 'Which one did you mean? For Thursday at 3 PM, press 2. For Friday at 2 PM, press 3.'],
    ['two / two', '04T15:00'],
    ['at one', `Sorry, I have nothing at 1. ${AGAIN}`],
    ['two thirty', `Sorry, I have nothing at 2:30. ${AGAIN}`],
    ['Thursday at two', `Sorry, I have nothing on Thursday at 2. ${AGAIN}`],
    ['anything later?', `Sorry, I have nothing later. ${AGAIN}`],
    ['not Thursday', "Here's what I have. 1: Wednesday at 9 AM. 3: Friday at 2 PM."],
    ['not Thursday / the second one', '05T14:00'],
    ['after two', 'I have Thursday at 3 PM. Would you like that?'],
    ['after two / yes', '04T15:00'],
    ['after two / no', AGAIN],
    ['after two / no, Friday', '05T14:00'],
    ['after two / press:1', 'Which one did you mean? For Thursday at 3 PM, press 2. For Wednesday at 9 AM, press 1.'],
    ['after two / one / press:2', '04T15:00'],
    ['after two / press:2', AGAIN],
    ['after two / press:3', '05T14:00'],
    ['before ten / press:1', '03T09:00'],
    ['I have a dentist appointment at 2', "Here's what I have. 1: Wednesday at 9 AM. 2: Thursday at 3 PM."],
    ["I'm in class on Wednesday", "Here's what I have. 2: Thursday at 3 PM. 3: Friday at 2 PM."],
    ['can I have an appointment at 2', '05T14:00'],
    ['next Friday', `Sorry, I have nothing next Friday. ${AGAIN}`],
    ['Thursday at two thirty', 'I have Thursday at 3 PM. Would you like that?'],
    ['is Friday free / Thursday at three fifteen / yes', '04T15:00'],
    ['is Friday free', 'I have Friday at 2 PM. Would you like that?'],
  ])('%s: %s', (steps, result) => expect(outcome(THREE, steps)).toBe(result));
});

describe('a list of several pages', () => {
  it.each([
    ['Wednesday afternoon', "Here's what I have. 1: Wednesday at 1 PM. 2: Wednesday at 4 PM."],
    ['Wednesday afternoon / press:2', '10T16:00'],
    ['Wednesday afternoon / the earlier one', '10T13:00'],
    ['Wednesday / the morning one', '10T09:30'],
    ['Wednesday at four', '10T16:00'],
    ['next Friday / yes', '12T11:00'],
    ['Friday', 'I have Friday at 11 AM. Would you like that?'],
    ['anything later? / more / the first one', '12T11:00'],
    ['more / earlier / press:3', '09T10:00'],
    [
      'after three / anything earlier on Wednesday',
      "Here's what I have. 1: Wednesday at 9:30 AM. 2: Wednesday at 1 PM.",
    ],
    ['Tuesday morning or Friday', "Here's what I have. 1: Tuesday at 10 AM. 2: Friday at 11 AM."],
  ])('%s: %s', (steps, result) => expect(outcome(PAGED, steps)).toBe(result));

  it('can be browsed at no cost in attempts, but not for ever', () => {
    const call = new ScriptedCall(PAGED);
    const browse = (times) => {
      for (let turn = 0; turn < times; turn++) call.listen().say(turn % 2 ? 'Monday' : 'Wednesday');
      return call.state.outcome;
    };
    expect([browse(8), browse(8)]).toEqual([null, 'gave_up']);
  });
});

it.each([
  [['6 PM', '8 PM', '9 PM'], 'after eight / yes', '9 PM'],
  [['Dr. Patel, Tuesday 9:00', 'Dr. Lee, Tuesday 14:00'], 'Doctor Lee on Tuesday', 'Dr. Lee, Tuesday 14:00'],
  [['Monday 8 to 10 AM', 'Monday 1 to 3 PM'], 'the afternoon', 'Monday 1 to 3 PM'],
  [['Sunday roast', 'Fish pie', 'Soup'], 'the Sunday one', 'Sunday roast'],
  [['Thursday at 9 AM', 'Wednesday at 9 AM'], 'tomorrow', 'I have Wednesday at 9 AM. Would you like that?'],
  [['Kitchen tap', 'Heater', 'Kitchen light'], 'the kitchen one / the second one', 'Kitchen light'],
])('reads the labels %j: %s', (items, steps, result) =>
  expect(outcome(listOf(items, '{{ item }}'), steps)).toBe(result),
);
