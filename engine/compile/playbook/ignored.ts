import type { Spot } from '../source/spot.js';
import type { Book } from './book.js';

type Written = { $: Spot; [key: string]: unknown };

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

/** `reasons` maps keys to what happens instead. A key that is empty or false asks for nothing, so it passes. */
function ignore(written: Written | undefined, reasons: Record<string, string | false | undefined>): void {
  for (const [key, reason] of Object.entries(reasons)) {
    if (reason && isSet(written?.[key]))
      written?.$.at(key).warn('ignored-field', `Riff does not act on "${key}" here. ${reason}`);
  }
}

const NO_SUMMARY = 'The conversation is reset with no summary; the Talker still sees every slot.';

/** Says so wherever a Playbook asks for something that Riff does not do. */
export function warnOfIgnoredFields(book: Book): void {
  const { file } = book;
  const { guidelines, policies } = file;
  ignore(file, {
    pronunciations: 'Respell the word in the lines that hold it.',
    dispatch: 'The format\'s own runtime never reads it either. Write these routes under "advance_when".',
    legacy_continuity: 'Remove it.',
  });
  for (const { $, to } of file.dispatch ?? []) book.target(to, $.at('to'));
  ignore(guidelines, {
    channel: guidelines?.channel !== 'voice' && 'Every conversation is spoken.',
    language:
      ![guidelines?.language ?? []].flat().every((language) => /^en/i.test(language)) &&
      'Riff hears and speaks only English.',
    memory_enabled: 'Nothing is carried from one call to the next. Fetch it with a tool in "on_enter".',
    followup_enabled: 'No follow-up is made. Use a tool, or a flow with "after_call".',
    supervisor: 'No third model reviews a live call.',
    director_model: 'Name models under "llm".',
    talker_model: 'Name models under "llm".',
  });
  ignore(policies, { context: policies?.context === 'reset_with_summary' && NO_SUMMARY });
  // biome-ignore lint/suspicious/noThenProperty: the format names this key, and the map is never awaited.
  ignore(file.middleware, { then: file.middleware?.then !== 'replay' && 'The step is always replayed once.' });
  for (const interrupt of file.interrupts ?? []) {
    ignore(interrupt, { judge: interrupt.judge === 'event' && 'Nothing fires an "event" interrupt. Use a handler.' });
  }
  for (const tool of book.tools.values()) {
    const reserved = 'It is reserved, and has no effect.';
    ignore(tool, {
      args: 'Nothing passes arguments to a tool. Read slots in its templates.',
      ttl_seconds: reserved,
      on_expire: reserved,
      compensate: 'A call is never rewound, so nothing is undone. Run that tool from a pipeline.',
    });
  }
  for (const checkpoint of book.checkpoints.values()) {
    const { terminal, auto, advance_when = [], context } = checkpoint;
    const passes = auto && !terminal && advance_when.length > 0;
    const ends = terminal && 'A terminal checkpoint only runs "on_enter" and says its line.';
    ignore(checkpoint, {
      pipeline: ends,
      advance_when: ends,
      exit_say: ends,
      outcome: !terminal && 'Only a terminal checkpoint has an outcome. Add "terminal: true".',
      auto: !terminal && advance_when.length === 0 && 'It has no rule to follow. Add one under "advance_when".',
      guidance: passes && !checkpoint.say_verbatim && 'An "auto" checkpoint says only "say_verbatim".',
      handover: 'The Talker sums up, but the call is not transferred. Use a flow with "transfer" for that.',
      context: context === 'reset_with_summary' && NO_SUMMARY,
      summary_prompt: NO_SUMMARY,
      uses_kb: !file.knowledge_base && 'There is no "knowledge_base". Add one.',
    });
    for (const slot of checkpoint.slots?.values() ?? []) {
      const checked = slot?.anchor === 'shadow' || slot?.anchor === 'enforce';
      ignore(slot, { anchor: checked && 'To be sure of a value, give it "gate: hard", which reads it back.' });
    }
  }
}
