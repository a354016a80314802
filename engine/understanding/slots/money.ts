import { speakMoney } from '../../languages/english/speaking/money.js';
import { currencyOf } from '../../values/countries.js';
import { asKeyed, isWithin, type Limits, MAX_DIGITS, type Quantity, quantitiesIn } from './number.js';
import { meant, type Reading, type Said, type Setting } from './reading.js';

type Shape = Limits & { currency?: string };

/** How many digits a currency has after the point: two for dollars, none for yen. */
const placesOf = (currency: string): number =>
  new Intl.NumberFormat('en', { style: 'currency', currency }).resolvedOptions().maximumFractionDigits ?? 2;

function fromQuantity(quantity: Quantity, { language: { reasons } }: Said, shape: Shape, currency: string): Reading {
  const { span, split, currencies } = quantity;
  if (currencies && !currencies.includes(currency)) return { reason: reasons.otherCurrency(currency), span };
  const places = placesOf(currency);
  // "Twelve fifty" is most often a price, and is read back either way.
  const amount = split !== undefined && places === 2 && isWithin(split, shape) ? split : quantity.value;
  if (Math.abs(amount) >= 10 ** (MAX_DIGITS - places)) return { reason: reasons.tooLarge, span, unfinished: false };
  const value = Number(amount.toPrecision(MAX_DIGITS)) || 0;
  if (value !== Number(value.toFixed(places))) return { reason: reasons.tooPrecise(places), span };
  if (isWithin(value, shape)) return { value, unsure: quantity.unsure || (value < 0 && shape.min === undefined), span };
  const [min, max] = [shape.min, shape.max].map((limit) =>
    limit === undefined ? undefined : speakMoney(limit, currency),
  );
  return { reason: reasons.amountLimits(min, max), span };
}

/** An amount in major units of the slot's currency, exact to its smallest unit. */
export function readMoney(said: Said, shape: Shape, setting: Setting): Reading | undefined {
  const currency = shape.currency ?? currencyOf(setting.language);
  const found = quantitiesIn(said, setting).filter(
    ({ money, minutes, heads }) => (money || setting.asked) && !minutes && !heads,
  );
  const readings = found.map((quantity) => fromQuantity(quantity, said, shape, currency));
  return asKeyed(
    meant(said, readings, (_reading, at) => found[at]?.money === true),
    said,
    setting,
  );
}
