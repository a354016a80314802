import type { Spot } from '../source/spot.js';

const STAYS_ON =
  /\b(stay|remain|keep)\w* (on|to|with|within|focused)\b|\b(return|steer|come|bring|get|go)\w*\b[^.]{0,40}\b(back|to the (question|step|topic))\b|\bre-?ask\b|\bonly (answer|use)\b|\banswer only\b/i;
const STATES_EXCLUSIONS = /\b(not|never|unless|except|only|exclud\w+|rather than|ignore)\b|n['’]t\b/i;
const FOLLOWS_CAPTURE =
  /\b(then|after\w*|once|when)\b[^.?!]{0,80}\b(say|tell|thank|confirm|acknowledge|mention|inform|explain|read|repeat|share|let them know)\b|\b(read|repeat)\b[^.?!]{0,30}\bback\b/i;

/** `slots` is how many values the step exists to capture. */
export function checkKnowledge(spot: Spot, guidance: string, slots: number): void {
  if (slots > 0) {
    const why =
      'This step captures a value, and a Talker that holds the whole knowledge base drifts from the question.';
    spot.warn(
      'knowledge-on-narrow-step',
      `${why} Give the knowledge to a step for questions, reached by an interrupt with "resume".`,
    );
  }
  if (!STAYS_ON.test(guidance)) {
    const why = 'This step has knowledge and no "stay on" line, so the Talker may follow the caller anywhere in it.';
    spot.warn('knowledge-without-stay-on', `${why} Add to its guidance: "Answer briefly, then stay on ...".`);
  }
}

export function checkExclusions(spot: Spot, when: string): void {
  if (STATES_EXCLUSIONS.test(when)) return;
  const why =
    'This interrupt does not say when it must not fire, so it will also fire on near misses, such as "hello?" or "no thanks".';
  spot.warn('interrupt-without-exclusions', `${why} Add a sentence such as "Not when the caller ...".`);
}

/** For a step that a condition leaves in the very turn that fills its slots. */
export function checkSkippedLine(spot: Spot, guidance: string, keyForIt: string): void {
  if (!FOLLOWS_CAPTURE.test(guidance)) return;
  const why =
    'A condition leaves this step as soon as its slots are filled, so what its guidance says to do after that is never said.';
  spot.warn('skipped-line', `${why} Move that line to "${keyForIt}", or to the next step.`);
}
