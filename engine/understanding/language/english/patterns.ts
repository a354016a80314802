/** Finds any of the phrases, as whole words. */
export const anyOf = (...phrases: string[]): RegExp => new RegExp(String.raw`\b(?:${phrases.join('|')})\b`, 'g');
