export interface Microphone {
  /** A muted microphone goes on sending silence, which keeps the line's clock running. */
  mute(muted: boolean): void;
  close(): void;
}

/** The top of the telephone band. Anything over 4 kHz would fold back into speech when resampled. */
const CUTOFF_HZ = 3600;
/** The four stages of an eighth-order Butterworth filter, in decibels as Web Audio wants them. */
const RESONANCES_DB = [-5.85, -4.42, -0.92, 8.17];

/** Delivers 20 ms frames of 8 kHz mu-law. Rejects if the person, the browser or the machine offers no microphone. */
export async function openMicrophone(server: string, onFrame: (mulaw: Uint8Array) => void): Promise<Microphone> {
  const stream = await navigator.mediaDevices.getUserMedia({
    audio: { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true },
  });
  // At the device's own rate, because Firefox connects a microphone at no other.
  const context = new AudioContext();
  const close = () => {
    for (const track of stream.getTracks()) track.stop();
    void context.close();
  };
  try {
    await context.audioWorklet.addModule(new URL('/capture.js', server));
  } catch (error) {
    close();
    throw error;
  }
  const capture = new AudioWorkletNode(context, 'riff-capture', { channelCount: 1, channelCountMode: 'explicit' });
  capture.port.onmessage = ({ data }: MessageEvent<Uint8Array>) => onFrame(data);
  const filters = RESONANCES_DB.map((Q) => new BiquadFilterNode(context, { type: 'lowpass', frequency: CUTOFF_HZ, Q }));
  // The worklet's output is silence. It is connected only so that every browser keeps the chain running.
  [...filters, capture, context.destination].reduce<AudioNode>(
    (from, to) => from.connect(to),
    context.createMediaStreamSource(stream),
  );
  return {
    mute(muted) {
      for (const track of stream.getTracks()) track.enabled = !muted;
    },
    close,
  };
}
