export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

export const median = (values: number[]) => percentile(values, 0.5);

export const ms = (value: number) => (value < 10 ? value.toFixed(2) : value.toFixed(0));

export const verdict = (holds: boolean) => (holds ? 'met' : 'MISSED');

/** One series of a process's Prometheus page, or 0 if it has none yet. */
export async function metric(url: string, name: string): Promise<number> {
  const page = await (await fetch(`${url}/metrics`)).text();
  return Number(
    page
      .split('\n')
      .find((line) => line.startsWith(`${name} `))
      ?.split(' ')[1] ?? 0,
  );
}
