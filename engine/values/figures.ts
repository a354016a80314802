/** Commas keep a voice from reading 1984 as a year. */
export const grouped = (number: string): string =>
  number.replace(/\d{1,30}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));

/** "1,234.50", "1,00,000" and "1.234,50". Undefined if the marks fit no way of writing a number. */
export function parseAmount(written: string): number | undefined {
  if (/^(\d+\.?\d*|\.\d+)(e[+-]\d+)?$/.test(written)) return Number(written);
  if (/^\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?$/.test(written)) return Number(written.replaceAll(',', ''));
  if (/^(\d+|\d{1,3}(\.\d{3})+),\d{1,2}$/.test(written)) return Number(written.replaceAll('.', '').replace(',', '.'));
  return undefined;
}
