const CHECK_IN = new RegExp(
  `^(?:(?:${[
    'hello|hallo|hi|hey|hiya|excuse me|good (?:morning|afternoon|evening)',
    '(?:are )?you (?:still )?there|(?:is )?(?:anyone|anybody|someone|somebody) (?:still )?there|(?:can|do) you hear me|is this (?:thing )?on',
    '(?:i am |i am still |still )(?:here|there|thinking|looking)',
    'hold on|hang on|bear with me|let me (?:think|see|look|find it|get it)',
    '(?:wait |just |give me |hold on |hang on )?(?:a|1) (?:moment|minute|sec|2th)|wait',
  ].join('|')}|there|please|sorry|okay|um|uh|er|hmm)(?: |$))+$`,
);
const ONLY_MANNERS = /^((there|please|okay|sorry)( |$))+$/;
/** Longer than any check-in, which keeps the pattern's work small. */
const MAX_WORDS = 12;

/** "Hello?", "are you there", "one moment": the caller is on the line and has not answered. Takes numerals. */
export function isCheckIn(words: string[]): boolean {
  const line = words.join(' ');
  return words.length <= MAX_WORDS && CHECK_IN.test(line) && !ONLY_MANNERS.test(line);
}
