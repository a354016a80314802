import type { Listen, Meaning } from './listening.js';

export const hearsUrgent = ({ interrupts }: Listen): boolean => interrupts.some(({ urgent }) => urgent);

export const withoutUrgent = (listen: Listen): Listen => ({
  ...listen,
  interrupts: listen.interrupts.filter(({ urgent }) => !urgent),
});

/** The urgent interrupt that a meaning names, and nothing else: for certain, or as a doubt to be asked about. */
export function urgentIn({ interrupts }: Listen, meaning: Meaning): string | undefined {
  const [only, rival] = meaning.kind === 'unsure' ? meaning.candidates : [meaning];
  if (only?.kind !== 'interrupt' || rival) return undefined;
  return interrupts.find(({ name, urgent }) => urgent && name === only.name)?.name;
}

/** What is listened for in an input that began in a given visit. A subflow's urgent words count only if begun in it. */
export function listenSince(listen: Listen, began: string): Listen {
  const interrupts = listen.interrupts.filter(
    ({ begunIn }) => begunIn === undefined || began.startsWith(`${begunIn}.`),
  );
  return interrupts.length === listen.interrupts.length ? listen : { ...listen, interrupts };
}
