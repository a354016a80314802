const STAND_INS: [RegExp, string][] = [
  [/[‘’ʼ]/g, "'"],
  [/[“”«»]/g, '"'],
  [/(?<=\d)–(?=\d)/g, ' to '],
  [/\s*[–—]\s*/g, ', '],
  [/−/g, ' minus '],
  [/°\s*C\b/g, ' degrees Celsius'],
  [/°\s*F\b/g, ' degrees Fahrenheit'],
  [/°/g, ' degrees '],
  [/€\s*(\d+(?:[.,]\d+)*)/g, '$1 euros'],
  [/£\s*(\d+(?:[.,]\d+)*)/g, '$1 pounds'],
  [/€/g, ' euros '],
  [/#(?=\d)/g, 'number '],
  [/#/g, ' pound '],
  [/(?<!\S)\*(?=[\s.,?!]|$)/g, 'star'],
  [/\*/g, ''],
  [/&/g, ' and '],
  [/ß/g, 'ss'],
  [/æ/gi, 'ae'],
  [/œ/gi, 'oe'],
  [/ø/gi, 'o'],
  [/ł/gi, 'l'],
  [/[đð]/gi, 'd'],
];

/** Flite reads ASCII only, garbles the rest, and misreads the keypad's symbols. */
export function speakable(text: string): string {
  return STAND_INS.reduce((result, [pattern, words]) => result.replace(pattern, words), text)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^ -~]/g, ' ')
    .replace(/ +/g, ' ')
    .trim();
}
