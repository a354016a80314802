// LiveKit Agents behind the same socket: a session with no room, no models and no turn detection.
import { once } from 'node:events';
import { initializeLogger, voice } from '@livekit/agents';
import { AudioFrame } from '@livekit/rtc-node';
import { WebSocketServer } from 'ws';

initializeLogger({ pretty: false, level: 'silent' });

// Five seconds, in the 200 ms pieces that suit it best. Its bytes go out as they are, with no encoding.
const frames = Array.from({ length: 25 }, () => new AudioFrame(new Int16Array(1600), 8000, 1, 1600));
const wire = Buffer.alloc(1600, 0x55);

class SocketOutput extends voice.AudioOutput {
  constructor(socket) {
    super(8000);
    this.socket = socket;
  }

  async captureFrame(frame) {
    await super.captureFrame(frame);
    // Only the first frame is timed, and sending the rest at once would load the caller's side.
    if (this.playing) return;
    this.playing = true;
    this.socket.send(wire);
    this.onPlaybackStarted(Date.now());
  }

  clearBuffer() {
    this.socket.send('{"type":"clear"}');
    if (this.playing) this.onPlaybackFinished({ playbackPosition: 0, interrupted: true });
    this.playing = false;
  }
}

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () => process.send(server.address().port));
process.on('disconnect', () => process.exit());

const [socket] = await once(server, 'connection');
const session = new voice.AgentSession({
  vad: null,
  turnHandling: { turnDetection: 'manual', interruption: { mode: 'vad' } },
});
session.output.audio = new SocketOutput(socket);
await session.start({ agent: new voice.Agent({ instructions: '' }), record: false });
const play = () => session.say('A briefing.', { audio: ReadableStream.from(frames), addToChatCtx: false });
socket.on('message', (data, isBinary) => {
  if (isBinary || JSON.parse(data).type !== 'key') return;
  session.interrupt();
  play();
});
play();
