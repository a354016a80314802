const NOTICE = 'This is a sample briefing.';

const SAMPLES = {
  launches: 'A cargo rocket is on the pad, and is due to lift off for the space station at dawn.',
  news: 'In the news, a telescope has found water vapor around a small, distant planet.',
  space_weather: 'The sun is quiet. No storms are expected, and the aurora will stay near the poles.',
  ufo_reports: 'A string of lights seen after sunset turned out to be a train of new satellites.',
  missions: 'On Mars, a rover has drilled a fresh rock core, and is climbing the rim of its crater.',
  network: 'The big dishes of the deep space network are listening to probes beyond the planets.',
  radio: 'Tonight on Space Channel radio, an hour of signals from Jupiter, turned into sound.',
};

export type Topic = keyof typeof SAMPLES;

export const TOPICS = Object.keys(SAMPLES) as Topic[];

export const sample = (topic: Topic) => ({ text: `${NOTICE} ${SAMPLES[topic]}` });
