// The least that any server could do: on a key, clear and send the first 200 ms of a clip that is in memory.
import { WebSocketServer } from 'ws';

const clip = Buffer.alloc(1600, 0x55);
const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () => process.send(server.address().port));
server.on('connection', (socket) => {
  socket.on('message', (data, isBinary) => {
    if (isBinary || JSON.parse(data).type !== 'key') return;
    socket.send('{"type":"clear"}');
    socket.send(clip);
  });
});
process.on('disconnect', () => process.exit());
