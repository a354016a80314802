import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

const FAST_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1];
const SLOW_SECONDS = [0.025, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30];

/** Labels hold only names from flows and fixed words, so that no caller can add a series. */
export function createMetrics(readings: Record<'calls' | 'capacity' | 'recordingBacklogBytes', () => number>) {
  const registry = new Registry();
  const registers = [registry];
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]) =>
    new Counter({ name: `riff_${name}_total`, help, labelNames, registers });
  const histogram = (name: string, help: string, buckets: number[]) =>
    new Histogram({ name: `riff_${name}_seconds`, help, buckets, registers });
  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name: `riff_${name}`,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });

  collectDefaultMetrics({ register: registry });
  gauge('calls_live', 'Calls that this gateway holds.', readings.calls);
  gauge('calls_capacity', 'The most calls that this gateway takes.', readings.capacity);
  gauge('recording_backlog_bytes', 'Recorded audio that is waiting to be stored.', readings.recordingBacklogBytes);
  return {
    registry,
    started: counter('calls_started', 'Calls begun here.', 'flow', 'transport'),
    claimed: counter('calls_claimed', 'Calls taken over from another gateway, or answered outbound.', 'transport'),
    ended: counter('calls_ended', 'Calls that ended here.', 'flow', 'outcome'),
    refused: counter('calls_refused', 'Calls and sockets that were turned away.', 'reason'),
    socketsDropped: counter('sockets_dropped', 'Sockets that closed in the middle of a call.', 'transport'),
    warnings: counter('call_warnings', 'Warnings and errors in the traces of calls.', 'code'),
    webhooks: counter('webhooks', 'Webhooks from the carrier.', 'result'),
    temporalFailures: counter('temporal_failures', 'Requests to Temporal that failed.', 'request'),
    chunksLost: counter('recording_chunks_lost', 'Pieces of recordings that could not be stored.'),
    tickLateness: histogram('tick_lateness', "How late a call's timers fire. Audio runs dry near 0.5.", FAST_SECONDS),
    signalLag: histogram('signal_lag', 'From an input until Temporal has stored it.', SLOW_SECONDS),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
