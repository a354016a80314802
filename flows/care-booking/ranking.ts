import { localTime } from 'riff-voice';
import type { Appointment } from './appointments.js';
import { inPlainWords, type Provider } from './directory.js';

export interface Need {
  service: string;
  postal_code: string;
  language: string;
  day: string;
}

/** Language outweighs all else together, and nearness outweighs load. */
const POINTS = { language: 40, basedThere: 20, emptyDay: 10 };
/** Time to reach the provider and the customer, and to travel. */
const NOTICE_MS = 2 * 3_600_000;

/** The provider's times on a day, taken or not, that are still far enough ahead. */
export function timesOn(provider: Provider, day: string, now: number, timezone: string): string[] {
  const earliest = localTime(now + NOTICE_MS, timezone).iso;
  const { weekday } = localTime(Date.parse(day), 'UTC');
  return provider.days.includes(weekday) ? provider.times.filter((time) => `${day}T${time}` > earliest) : [];
}

function whyNot(provider: Provider, need: Need, times: string[], free: number): string | undefined {
  if (!provider.services.includes(inPlainWords(need.service))) return `does not offer ${inPlainWords(need.service)}`;
  if (!provider.postalCodes.includes(need.postal_code)) return `does not cover ${need.postal_code}`;
  if (times.length === 0) return `has no appointments left on ${need.day}`;
  return free === 0 ? `is fully booked on ${need.day}` : undefined;
}

/** Best first, with the reasons for each place, and for each provider who was passed over. */
export function rank(providers: Provider[], need: Need, taken: Appointment[], now: number, timezone: string) {
  const candidates = [];
  const passedOver = [];
  for (const provider of providers) {
    const { name, phone } = provider;
    const booked = taken.filter((appointment) => appointment.provider === phone).map(({ time }) => time);
    const times = timesOn(provider, need.day, now, timezone);
    const free = times.filter((time) => !booked.includes(time)).length;
    const reason = whyNot(provider, need, times, free);
    if (reason) {
      passedOver.push({ name, reason });
      continue;
    }
    const speaks = provider.languages.includes(inPlainWords(need.language));
    const basedThere = provider.postalCodes[0] === need.postal_code;
    const idle = Math.max(0, 1 - booked.length / provider.times.length);
    const score =
      Number(speaks) * POINTS.language + Number(basedThere) * POINTS.basedThere + Math.round(idle * POINTS.emptyDay);
    const reasons = [
      `offers ${inPlainWords(need.service)}`,
      `${basedThere ? 'is based in' : 'covers'} ${need.postal_code}`,
      `${speaks ? 'speaks' : 'does not speak'} ${need.language}`,
      `has ${free} free on ${need.day}`,
      `has ${booked.length} booked that day`,
    ];
    candidates.push({ name, phone, score, reasons });
  }
  return { candidates: candidates.sort((a, b) => b.score - a.score), passedOver };
}
