import type { Played } from '../../../call/input.js';
import type { ChatMessage } from '../../../call/models.js';
import { DEFAULT_TAG } from '../../../languages/speaking.js';
import type { Plan } from '../../../plan/plan.js';
import { maskText } from '../../../sealed.js';
import { sentencesOf } from '../../../wording/sentences.js';
import { builtIn, givenText, hasWords, idOf, type Speakable } from '../../../wording/speakable.js';
import { STORED_WORDS } from '../../../wording/stored-words.js';
import type { Transition } from '../../transition.js';
import { labelOf } from '../menu.js';

/** Ten minutes of talk. It bounds the call's state and every prompt. */
const MAX_MESSAGES = 40;
const WAITING = [builtIn('hold'), builtIn('stillWorking'), builtIn('thanksForWaiting')];
const APOLOGIES = [builtIn('noInput'), builtIn('noMatch'), builtIn('checkIn'), builtIn('missedThat')];

export function tellTalker({ conversation }: Transition, note: string): void {
  conversation.notes = [...new Set([...conversation.notes, note])];
}

/** By time, since a reply that was cut is reported after the words that cut it. */
function remember({ conversation, state }: Transition, role: ChatMessage['role'], text: string, at: number): void {
  const messages = [...conversation.messages, ...(text ? [{ role, text, at }] : [])];
  conversation.messages = messages.sort((a, b) => a.at - b.at).slice(-MAX_MESSAGES);
  conversation.quietSince = state.now;
}

export function rememberWords(transition: Transition, text: string): void {
  if (!transition.plan.talk) return;
  remember(transition, 'user', text, transition.state.now);
  transition.conversation.moves = [];
}

/** Whether a clip that was played is a sentence of one of these. The Talker's clips, and old histories', have no id. */
const isPartOf = ({ text, partOf }: Played, speech: Speakable[]): boolean =>
  speech.some(
    (one) =>
      partOf === idOf(one) || sentencesOf([one], DEFAULT_TAG, STORED_WORDS).some((sentence) => sentence.text === text),
  );

export const waitingLines = ({ talk }: Plan): Record<'filler' | 'holdLine', Speakable[]> => ({
  filler: talk?.filler === undefined ? [builtIn('hold')] : givenText(talk.filler),
  holdLine: talk?.holdLine === undefined ? [builtIn('stillWorking')] : givenText(talk.holdLine),
});

/**
 * Lines said while waiting, or about an urgent interrupt, are left out, or the Talker would learn to say them.
 * Apologies and reprompts are remembered, but are no part of the reply that is put again.
 */
export function rememberSpeech(transition: Transition, played: Played[]): void {
  const { plan, here } = transition;
  if (!plan.talk || !played[0]) return;
  const at = played[0].startedAt;
  const doubts = plan.interrupts.flatMap((each) =>
    each.urgent ? [builtIn('didYouMean', { label: labelOf(each) }), builtIn('yesOrNoKeys')] : [],
  );
  const skipped = [...Object.values(waitingLines(plan)).flat(), ...WAITING, ...doubts];
  const said = played.filter((clip) => clip.source === 'talker' || !isPartOf(clip, skipped));
  remember(transition, 'assistant', maskText(said.map(({ text }) => text).join(' ')), at);

  const reprompts = [...APOLOGIES, ...(here?.kind === 'collect' ? here.reprompts : [])];
  const sentences = said.flatMap((clip) => (isPartOf(clip, reprompts) ? [] : maskText(clip.text))).filter(hasWords);
  if (sentences.length > 0 && at >= (transition.conversation.lastReply?.at ?? 0))
    transition.conversation.lastReply = { sentences, at };
}
