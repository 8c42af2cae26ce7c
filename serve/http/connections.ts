import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { codeOf } from '../../input/errors.js';
import { Problem } from './problem.js';
import { PROBLEM_TYPE } from './reply.js';

function problemOfClient(error: Error, seconds: number): Problem {
  switch (codeOf(error)) {
    case 'ERR_HTTP_REQUEST_TIMEOUT':
      return new Problem('timeout', `the request did not arrive in full within ${seconds} s`);
    case 'HPE_HEADER_OVERFLOW':
      return new Problem('headers_too_large', 'the headers are too large');
    case 'HPE_INVALID_EOF_STATE':
      return new Problem(
        'unreadable_request',
        'the request was cut short: it ended before its stated length',
      );
    default:
      return new Problem('unreadable_request', `the request is not valid HTTP (${error.message})`);
  }
}

/** There is no response object at this stage, so the reply is written by hand. */
function rawReply({ details }: Problem): string {
  const body = JSON.stringify(details);
  return [
    `HTTP/1.1 ${details.status} ${details.title}`,
    `Content-Type: ${PROBLEM_TYPE}`,
    `Content-Length: ${Buffer.byteLength(body)}`,
    'Connection: close',
    '',
    body,
  ].join('\r\n');
}

/** Follows a server's connections, to answer those that break HTTP or its time limit, and to end them gently. */
export class Connections {
  /** The latest response on each open connection. */
  private readonly responses = new Map<Socket, ServerResponse | undefined>();
  private draining = false;

  constructor(
    private readonly server: Server,
    refused: (problem: Problem) => void,
  ) {
    server.on('connection', (socket) => {
      this.responses.set(socket, undefined);
      socket.once('close', () => this.responses.delete(socket));
    });
    server.prependListener('request', (request, response) => {
      this.responses.set(request.socket, response);
      if (this.draining) response.setHeader('Connection', 'close');
    });
    server.on('clientError', (error, duplex) => {
      const socket = duplex as Socket;
      const response = this.responses.get(socket);
      const replying = response?.headersSent && !(response.writableFinished && response.req.complete);
      if (socket.writable && socket.bytesRead > 0 && !replying) {
        const problem = problemOfClient(error, server.requestTimeout / 1000);
        socket.write(rawReply(problem));
        refused(problem);
      }
      socket.destroy();
    });
  }

  /** Takes no more connections, and resolves once the requests in flight are answered, or cut off after `seconds`. */
  async drain(seconds: number): Promise<void> {
    this.draining = true;
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const [socket, response] of this.responses) {
      // Browsers open connections in advance, and Node does not count those as idle.
      if (socket.bytesRead === 0) socket.destroy();
      else if (response && !response.headersSent) response.setHeader('Connection', 'close');
    }
    const sweep = setInterval(() => this.server.closeIdleConnections(), 100);
    const deadline = setTimeout(() => this.server.closeAllConnections(), 1000 * seconds);
    await closed;
    clearInterval(sweep);
    clearTimeout(deadline);
  }
}
